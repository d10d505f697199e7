"""Whether a script's `result` is made of nothing but values typed into it.

An accusation costs a round, so a name counts as computed as soon as anything might have given it data.
"""

import ast
from collections.abc import Iterator

# Callables that can only give back what they were given.
PURE = {
    *("abs", "bool", "dict", "float", "format", "int", "len", "list", "max", "min", "round", "set", "sorted"),
    *("str", "sum", "tuple", "zip", "join", "Decimal", "DataFrame", "Series", "array", "mean", "median"),
}
MODULES = frozenset(["pd", "pandas", "np", "numpy", "math", "statistics", "decimal"])
OPERATIONS = (
    *(ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare),
    *(ast.IfExp, ast.Subscript, ast.Slice, ast.JoinedStr, ast.FormattedValue, ast.keyword),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)


def result_is_typed_in(code: str) -> bool:
    try:
        module = ast.parse(code)
        typed: set[str] = set()
        # A function may change a global whenever it is called.
        functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.Lambda)]
        shared = {name for function in functions for name in (*_assigned(function), *_maybe_filled(function))}
        for statement in module.body:
            names = _assigned(statement) if _is_typed_assignment(statement, typed) else set()
            # A list that is filled may go by other names too.
            kept = set() if typed & set(_maybe_filled(statement)) else typed - _assigned(statement)
            typed = (kept | names) - shared
    except (SyntaxError, ValueError, RecursionError):
        return False
    return "result" in typed


def _is_typed_assignment(statement: ast.stmt, typed: set[str]) -> bool:
    return (
        isinstance(statement, ast.Assign | ast.AnnAssign)
        and statement.value is not None
        and _is_typed(statement.value, typed)
    )


def _is_typed(node: ast.AST, typed: set[str]) -> bool:
    if isinstance(node, ast.Name):
        return node.id in typed
    if isinstance(node, ast.Call):
        return _is_pure(node.func, typed) and all(
            _is_typed(each, typed) for each in [*node.args, *node.keywords]
        )
    return isinstance(node, OPERATIONS) and all(_is_typed(each, typed) for each in ast.iter_child_nodes(node))


def _is_pure(function: ast.expr, typed: set[str]) -> bool:
    match function:
        case ast.Name(name):
            return name in PURE
        case ast.Attribute(ast.Name(module), name) if module in MODULES:
            return name in PURE
        case ast.Attribute(owner, name):
            return name in PURE and _is_typed(owner, typed)
    return False


def _assigned(node: ast.AST) -> set[str]:
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }


def _maybe_filled(statement: ast.AST) -> Iterator[str]:
    """Names that are written into, or handed to something that could fill them."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(target, ctx=ast.Store() | ast.Del()) | ast.Attribute(target):
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))
            case ast.AugAssign(ast.Name(name)):
                yield name
            case ast.Call(function, arguments, keywords) if ast.unparse(function) not in PURE | {"print"}:
                given = [*arguments, *(keyword.value for keyword in keywords)]
                yield from (each.id for each in given if isinstance(each, ast.Name))
