"""Rules: small expressions over extracted data. They are parsed as Python, and never run as Python."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial, reduce
from typing import Any

TOLERANCE = Decimal("0.01")
MOST_CHARACTERS = 500
MOST_NODES = 200
CONSTANTS = {"null": None, "true": True, "false": False}
QUOTED_NAME = "_quoted_"
HELP = "A rule has fields, numbers, text, + - * /, comparisons, and, or, not, sum(), count() and abs()."


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, str) != isinstance(right, str):
        raise TypeError
    return bool(abs(left - right) <= TOLERANCE if isinstance(left, Decimal) else left == right)


def _arithmetic(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: operation(*map(_number, operands))


def _number(value: Any) -> Decimal:
    if not isinstance(value, Decimal):
        raise TypeError
    return value


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _arithmetic(operator.add),
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(operator.mul),
    ast.Div: _arithmetic(lambda left, right: left / right if right else None),
    ast.USub: _arithmetic(operator.neg),
    ast.Not: operator.not_,
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: not _equal(left, right),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": lambda given: sum(map(_number, _flat(given)), Decimal(0)),
    "count": lambda given: Decimal(len(list(_flat(given)))),
    "abs": lambda given: _apply(_arithmetic(abs), *given),
}


class Rule:
    """A field of an array's rows, such as `lines.amount`, is a column, and operators work on each row."""

    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > MOST_CHARACTERS:
            raise self._fault(f"is longer than {MOST_CHARACTERS} characters. Split it.")
        source = re.sub("`([^`]+)`", lambda name: QUOTED_NAME + name[1].encode().hex(), text)
        try:
            self._tree = ast.parse(source.strip().replace("\n", " "), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._fault("does not parse. Write it like net + tax == total.") from None
        if len(list(ast.walk(self._tree))) > MOST_NODES:
            raise self._fault(f"has more than {MOST_NODES} parts. Split it.")

    def check(self, example: dict[str, Any]) -> None:
        """Try it on data that has every field of the schema."""
        try:
            verdicts = list(_flat(_evaluate(self._tree, example, operator.getitem)))
        except KeyError as error:
            raise self._fault(f"names the field {error}, which the schema lacks.") from None
        except SyntaxError:
            raise self._fault(f"uses something that rules lack. {HELP}") from None
        except (TypeError, ValueError, ArithmeticError):
            raise self._fault("mixes numbers with text or objects. Check its fields' types.") from None
        if not all(isinstance(each, bool) for each in verdicts):
            raise self._fault("compares nothing. Write it like net + tax == total.")

    def failure(self, data: dict[str, Any]) -> str | None:
        """Why the data breaks the rule. A comparison with a value that is null is passed over."""
        try:
            verdict = _evaluate(self._tree, data, dict.get)
            if all(_flat(verdict)):
                return None
            if isinstance(verdict, list):
                rows = [str(number) for number, each in enumerate(verdict, 1) if not all(_flat(each))]
                return f"The rule {self.text} fails in row {', '.join(rows[:20])}."
            return f"The rule {self.text} fails. {'; '.join(self._sides(data))}".strip()
        except (TypeError, ValueError, ArithmeticError):
            return f"The rule {self.text} cannot be worked out, as a value has the wrong type."

    def _sides(self, data: dict[str, Any]) -> Iterator[str]:
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Compare):
                sides = [_evaluate(side, data, dict.get) for side in (node.left, *node.comparators)]
                yield " against ".join(f"{'null' if side is None else side!s:.60}" for side in sides)

    def _fault(self, cause: str) -> ValueError:
        return ValueError(f"The rule {self.text[:120]!r} {cause}")


def _evaluate(node: ast.AST, data: dict[str, Any], get: Callable[[Any, str], Any]) -> Any:
    value = partial(_evaluate, data=data, get=get)
    match node:
        case ast.Constant(value=int() | float() | str() | None as constant):
            return _exact(constant)
        case ast.Name(id=name):
            return CONSTANTS[name] if name in CONSTANTS else _exact(get(data, _name(name)))
        case ast.Attribute(value=owner, attr=name):
            return _apply(lambda row: _exact(get(row, _name(name))), value(owner))
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return _apply(OPERATORS[type(op)], value(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return _apply(OPERATORS[type(op)], value(left), value(right))
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], [right]) if _is_null(left) or _is_null(right):
            tested = value(right if _is_null(left) else left)
            return _apply(lambda each: (each is None) == isinstance(op, ast.Eq), tested, nulls=True)
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in OPERATORS for op in ops):
            sides = [value(side) for side in (left, *rest)]
            pairs = (_apply(OPERATORS[type(op)], *sides[at : at + 2]) for at, op in enumerate(ops))
            return reduce(partial(_joined, all), pairs)
        case ast.BoolOp(op=op, values=operands):
            return reduce(partial(_joined, any if isinstance(op, ast.Or) else all), map(value, operands))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name]([value(each) for each in arguments])
    raise SyntaxError


def _is_null(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Constant) and ast.unparse(node) in ("null", "None")


def _apply(operation: Callable[..., Any], *operands: Any, nulls: bool = False) -> Any:
    if columns := [each for each in operands if isinstance(each, list)]:
        spread = (each if isinstance(each, list) else [each] * len(columns[0]) for each in operands)
        return [_apply(operation, *row, nulls=nulls) for row in zip(*spread, strict=True)]
    return operation(*operands) if nulls or None not in operands else None


def _joined(join: Callable[[Any], bool], left: Any, right: Any) -> Any:
    """An alternative that cannot be worked out does not rescue one that fails."""
    return _apply(
        lambda *both: join(known) if (known := [*_flat([*both])]) else None, left, right, nulls=True
    )


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for each in value:
            yield from _flat(each)
    elif value is not None:
        yield value


def _exact(value: Any) -> Any:
    if isinstance(value, list):
        return [_exact(each) for each in value]
    return Decimal(str(value)) if type(value) in (int, float) else value


def _name(identifier: str) -> str:
    quoted = identifier.startswith(QUOTED_NAME)
    return bytes.fromhex(identifier.removeprefix(QUOTED_NAME)).decode() if quoted else identifier
