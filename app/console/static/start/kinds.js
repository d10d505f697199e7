// For each kind of run: its fields, and the request that they make.

import { all, get } from "../api.js";
import { fill, h } from "../dom.js";
import { json } from "../format.js";
import { here } from "../session.js";
import { check, input, linesOf, numberOf, parseJson, prose, select, source, textOf } from "../ui/forms.js";

const SCRIPT =
  "from documents import load_table\n\nsales = load_table('sales.csv')\nresult = sales.amount.sum()";
const SCHEMA = {
  type: "object",
  properties: { date: { type: "string", format: "date" }, total: { type: "number" } },
};
export const DEFINITION = {
  pattern: "checkpoint",
  steps: [
    { id: "draft", name: "Draft", prompt: "Draft a short notice about {{topic}}." },
    { id: "polish", name: "Polish", prompt: "Make it clear and friendly.", requiresApproval: true },
  ],
};

const names = async (path) => (await all(path, here())).map((each) => each.name);
const question = (placeholder) =>
  prose("Question", "question", { required: true, autofocus: true, placeholder });
const guidelines = (placeholder) => input("Guidelines (optional)", "guidelines", { placeholder });
const asked = (data) => ({ question: data.get("question"), guidelines: textOf(data, "guidelines") });
const memory = () => check("Use this workspace's memory", "memory", { checked: true });

/** A select, and under it the fields that go with its choice. */
function branching(label, name, choices, fieldsFor, value) {
  const below = h(".stack");
  const chooser = select(label, name, choices, { onchange: draw });
  const control = chooser.querySelector("select");
  function draw() {
    fill(below, fieldsFor(control.value));
  }
  if ([...control.options].some((each) => each.value === value)) control.value = value;
  draw();
  return [chooser, below];
}

function scriptFields(recipes, chosen, fieldsOf = () => []) {
  const code = source("Python", "code", {
    placeholder: SCRIPT,
    rows: 8,
    hint: "It runs in the sandbox beside the files. Assign the answer to result.",
  });
  if (!recipes.length) return code;
  const choices = [["", "Write a script"], ...recipes.map(({ name }) => [name, `Recipe: ${name}`])];
  return branching(
    "Source",
    "recipe",
    choices,
    (name) => (name ? fieldsOf(recipes.find((each) => each.name === name)) : code),
    chosen,
  );
}

const scriptOf = (data) => (data.get("recipe") ? { recipe: data.get("recipe") } : { code: data.get("code") });

const prefixed = (data, prefix) =>
  [...data]
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, value]) => [name.slice(prefix.length), value]);

async function scopes() {
  const tools = Object.entries(Object.groupBy((await get("/api/tools")).items, (tool) => tool.scope));
  const box = ([scope, granted]) =>
    check([scope, " ", h("span.muted", granted.map((each) => each.name).join(", "))], "scopes", {
      value: scope,
    });
  return h("fieldset.stack.tight", h("legend", "Tools that it may use"), tools.map(box));
}

function variableFields(definition, earlier) {
  const used = new Set(
    [...definition.matchAll(/\{\{ *([\p{L}\p{N}_][\p{L}\p{N}_.-]*) *\}\}/gu)].map((match) => match[1]),
  );
  const typed = (name) => earlier?.querySelector(`[name="variable:${name}"]`)?.value;
  return [...used].map((name) =>
    prose(`Variable: ${name}`, `variable:${name}`, { rows: 1, value: typed(name) }),
  );
}

function ownDefinition() {
  const variables = h(".stack", variableFields(json(DEFINITION)));
  const oninput = ({ target }) => fill(variables, variableFields(target.value, variables));
  return [source("Definition (JSON)", "definition", { value: json(DEFINITION), oninput }), variables];
}

const OPERATIONS = {
  extract: {
    label: "Extract fields",
    fields: () => [
      source("JSON Schema", "schema", { value: json(SCHEMA) }),
      h(
        ".fields",
        prose("Rules (optional, one a line)", "rules", { rows: 1, placeholder: "net + tax == total" }),
        input("Locale (optional)", "locale", { placeholder: "de_DE" }),
      ),
    ],
    request: (data) => ({
      schema: parseJson(data.get("schema"), "The schema"),
      rules: linesOf(data, "rules"),
      locale: textOf(data, "locale"),
    }),
  },
  ask: {
    label: "Ask a question",
    fields: () => [question("What is the total?"), guidelines("")],
    request: asked,
  },
  script: { label: "Run a script or recipe", fields: scriptFields, request: scriptOf },
  parse: { label: "Parse text and tables", fields: () => [], request: () => ({}) },
};

export const KINDS = {
  analysis: {
    picture: "chart",
    about: "One question, one checked answer",
    usualBudget: true,
    fields: async () => [
      question("Which region grew fastest? Chart it."),
      guidelines("Two decimals, no currency sign"),
      memory(),
    ],
    request: (data) => ({ ...asked(data), memory: data.has("memory") }),
  },
  research: {
    picture: "search",
    about: "A report with cited evidence",
    fields: async () => [
      question("What drove last year's margins?"),
      guidelines("One page, for the board"),
      h(
        ".fields",
        input("Sub-questions at most", "breadth", { type: "number", min: 2, max: 8, value: 8 }),
        input("Refinements", "refinements", { type: "number", min: 0, max: 5, value: 1 }),
      ),
    ],
    request: (data) => ({
      ...asked(data),
      breadth: numberOf(data, "breadth"),
      refinements: numberOf(data, "refinements"),
    }),
  },
  batch: {
    picture: "layers",
    about: "One operation for every file",
    async fields() {
      const recipes = await all("/api/recipes", here());
      const choices = Object.entries(OPERATIONS).map(([type, { label }]) => [type, label]);
      return [
        branching("Operation", "operation", choices, (type) => OPERATIONS[type].fields(recipes)),
        input("Sample (optional)", "sample", {
          type: "number",
          min: 1,
          hint: "Do only this many files, and estimate the cost of all.",
        }),
        check("Reuse earlier results", "reuse", { checked: true }),
      ];
    },
    request(data) {
      const type = data.get("operation");
      return {
        operation: { type, ...OPERATIONS[type].request(data) },
        sample: numberOf(data, "sample"),
        reuse: data.has("reuse"),
      };
    },
  },
  task: {
    picture: "target",
    about: "A goal, reached with tools",
    fields: async () => [
      prose("Objective", "objective", { required: true, autofocus: true }),
      prose("Criteria (one a line)", "criteria", {
        required: true,
        hint: "What the output must meet to be accepted.",
      }),
      await scopes(),
      h(
        ".fields",
        select("Profile", "profile", [["", "None"], ...(await names("/api/profiles"))]),
        input("Depth of sub-tasks", "max_depth", { type: "number", min: 0, max: 4, value: 2 }),
      ),
      memory(),
    ],
    request: (data) => ({
      objective: data.get("objective"),
      criteria: linesOf(data, "criteria"),
      scopes: data.getAll("scopes"),
      profile: textOf(data, "profile"),
      max_depth: numberOf(data, "max_depth"),
      memory: data.has("memory"),
    }),
  },
  workflow: {
    picture: "flow",
    about: "Your own steps, in a pattern",
    async fields(query) {
      const saved = await all("/api/workflows", here());
      const choices = [["", "Write a definition"], ...saved.map((each) => each.name)];
      const fieldsFor = (name) =>
        name ? variableFields(json(saved.find((each) => each.name === name).definition)) : ownDefinition();
      return [branching("Workflow", "saved", choices, fieldsFor, query.saved), await scopes()];
    },
    request: (data) => ({
      definition: data.get("saved") || parseJson(data.get("definition"), "The definition"),
      variables: Object.fromEntries(prefixed(data, "variable:")),
      scopes: data.getAll("scopes"),
    }),
  },
  script: {
    picture: "code",
    about: "Python or a recipe, no model",
    noModel: true,
    usualBudget: true,
    async fields(query) {
      const inputs = (recipe) =>
        recipe.inputs
          .filter((each) => !each.series)
          .map(({ name }) =>
            input(`File to stand for ${name}`, `input:${name}`, { placeholder: "The one that fits" }),
          );
      return scriptFields(await all("/api/recipes", here()), query.saved, inputs);
    },
    request: (data) => ({
      ...scriptOf(data),
      inputs: Object.fromEntries(prefixed(data, "input:").filter(([, name]) => name)),
    }),
  },
};
