import dataclasses
import datetime as dt
import enum
import json
import uuid
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import attrs
import pandas
import pendulum
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagpod import xcom
from dagpod.errors import FailTask
from tests.runtime.shapes import python


@dataclasses.dataclass(frozen=True)
class Order:
    total: Decimal
    days: tuple


@attrs.define
class Point:
    x: int


class Person(pydantic.BaseModel):
    born: dt.date


class Pair(NamedTuple):
    left: int
    right: set


class Colour(enum.Enum):
    RED = 1


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text().filter(lambda key: key != xcom.TAG), inner),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_json_stays_plain_and_exact(value):
    assert repr(json.loads(xcom.encode(value))) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        dt.datetime(2027, 10, 31, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")),
        dt.datetime(2027, 1, 1, 1, 2, 3, 4),
        pendulum.datetime(2027, 1, 1, tz="Asia/Tokyo"),
        [dt.date(2027, 1, 1), dt.time(9, 30), dt.timedelta(-1, 2, 3), uuid.UUID(int=7), b"\xff\0"],
        [Decimal("1.10"), float("inf"), float("nan"), -0.0, "\ud800"],
        {(1, 2): {3}, None: frozenset("a"), 1: ()},
        {xcom.TAG: "tuple", "value": [1]},
        [
            Order(Decimal(1), (dt.date(2027, 1, 1),)),
            Point(1),
            Person(born="2000-01-01"),
            Pair(1, {2}),
            Colour.RED,
        ],
    ],
)
def test_a_value_beyond_json_comes_back_as_it_was(value):
    raw = xcom.encode(value)
    assert repr(xcom.decode(raw)) == repr(xcom.revive(json.loads(raw))) == repr(value)


def test_an_integer_has_no_size_limit():
    assert xcom.decode(xcom.encode(10**5000)) == 10**5000


def test_a_duration_of_pendulum_keeps_its_length():
    assert xcom.decode(xcom.encode(pendulum.duration(days=9, hours=1))) == dt.timedelta(days=9, hours=1)


def test_a_data_frame_keeps_its_types():
    frame = pandas.DataFrame({"n": [1, 2], "x": [0.1, None], "day": pandas.to_datetime(["2027-01-01", None])})
    pandas.testing.assert_frame_equal(xcom.decode(xcom.encode(frame)), frame)


@pytest.mark.parametrize("name", ["this:s", "subprocess:Popen"])
def test_reading_builds_no_other_class(name):
    raw = json.dumps(xcom.tagged("object", {"class": name, "state": {"args": "true"}})).encode()
    assert xcom.decode(raw) == {"args": "true"}


def test_an_unknown_type_is_named():
    with pytest.raises(FailTask, match=r"cannot hold a builtins\.object"):
        xcom.encode({"a": object()})


async def test_values_travel_between_tasks(run_dag):
    make = """
        import decimal
        def main(ti):
            ti.xcom_push("extra", (decimal.Decimal("1.50"), 2**80))
            assert ti.xcom_pull(key="extra")[1] == 2**80
            return ("a b", "$(c)")
    """
    read = """
        def main(ti):
            return repr([
                ti.xcom_pull(key="extra"), ti.xcom_pull(["parsed", "nothing"]), ti.xcom_pull("each"),
                ti.xcom_pull("each", map_indexes=1), ti.xcom_pull("nothing", default=7),
                len(ti.xcom_pull("full")),
            ])
    """
    tasks = [
        python("make", make),
        python("nothing", "def main(): pass"),
        python("full", "def main(): return 'x' * (64 * 2**20 - 2)"),
        python("over", "def main(): return 'x' * (64 * 2**20 - 1)"),
        python("long_key", "def main(ti): ti.xcom_push('k' * 8_000, 1)"),
        python("longer_key", "def main(ti): ti.xcom_push('é' * 2_000, 1)"),
        {"id": "parsed", "bash": """echo first; echo '{"b": 1.0, "a": [null]}'""", "output": "JSON"},
        {"id": "each", "forEach": {"from": "make"}, "bash": "echo {{ item }}"},
        python("read", read, dependsOn=["each", "parsed", "nothing", "full"]),
    ]
    run = await run_dag({"tasks": tasks})
    assert await run.xcom("read") == repr(
        [
            (Decimal("1.50"), 2**80),
            [{"b": 1.0, "a": [None]}, None],
            ["a b", "$(c)"],
            "$(c)",
            7,
            64 * 2**20 - 2,
        ]
    )
    assert run.tasks["long_key"].phase == "Succeeded"
    assert "too long, at 2,000 characters" in run.tasks["longer_key"].message
    assert run.tasks["over"].reason == "OutputTooLarge"
    assert "67,108,865 bytes, and the limit is 67,108,864" in run.tasks["over"].message
