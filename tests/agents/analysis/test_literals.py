import pytest

from agents.analysis.literals import result_is_typed_in

READ = "df = load_table('a.csv')\n"


@pytest.mark.parametrize(
    "code",
    [
        "result = 42",
        "result = round(1135291 / 86250, 4)",
        "new, old = 1135291, 86250\nratio = new / old\nprint(ratio)\nresult = float(ratio)",
        "result = df.x.sum()\nresult = 'North'",
        "result = pd.DataFrame({'a': [1, 2]})",
        "result = ', '.join(['a', 'b'])",
        "share = 0.5\nresult = f'{share:.1%}'",
    ],
)
def test_a_result_made_of_literals_is_found(code):
    assert result_is_typed_in(READ + code)


@pytest.mark.parametrize(
    "code",
    [
        "result = df.x.sum() / 100",
        "result = 0\nfor x in df.x:\n    result += x",
        "result = []\nresult.append(df.x.max())",
        "result = {}\nresult['a'] = len(df)",
        "result = 'no'\nif df.x.any():\n    result = 'yes'",
        "result = 'yes' if len(df) else 'no'",
        "result = []\nheapq.heappush(result, df.x[0])",
        "def main():\n    global result\n    result = len(df)\nresult = 0\nmain()",
        "found = []\nresult = found\nfound.extend(df.x)",
        "result = pd.read_csv('a.csv')",
        "result = len(open('a.csv').read())",
        "result = [x for x in df.x]",
        "print(1)",
        "result = (",
    ],
)
def test_a_computed_result_is_not_accused(code):
    assert not result_is_typed_in(READ + code)
