"""The places that a value can have in SQL, tried against a real database."""

import random

from dagpod.bodies import sql
from tests.runtime.shapes import HOSTILE, render

PLACES = [
    "SELECT '<@>'",
    "SELECT /* it's @ */ '<@>' -- @'",
    "SELECT CASE WHEN 'it''s;' <> '' THEN '<@>' END",
]
DIALECT_PLACES = {
    "sqlite": [
        "SELECT '<' || @ || '>'",
        "SELECT '<@>' AS [it's]",
        "SELECT '<@>' AS \"c@\"",
        "SELECT '<@>' AS `c@`",
    ],
    "postgresql": [
        "SELECT '<' || @::text || '>'",
        "SELECT E'<@>'",
        "SELECT E'<'\n'@>'",
        "SELECT U&'<@>'",
        "SELECT $$<@>$$",
        'SELECT $q$<@>$q$ AS "c@"',
        "SELECT /* /* ' */ @ */ '<@>'",
        "CREATE OR REPLACE FUNCTION f() RETURNS text AS $$ BEGIN RETURN '<@>'; END $$ "
        "LANGUAGE plpgsql; SELECT f()",
    ],
    "mysql": [
        "SELECT CONCAT('<', @, '>')",
        'SELECT "<@>"',
        "SELECT '<@>' # it's @",
        "SELECT IF('\\'' = '', '', '<@>')",
    ],
}
ALPHABET = [*"'\"`$\\;:%?#[]-/* \n\ré", "$$", "$q$", "--", "/*", "*/", "; DROP TABLE canary; ", ":p0", "%s"]


def check_every_place(connection, language):
    chance = random.Random(2)
    values = HOSTILE + ["".join(chance.choices(ALPHABET, k=chance.randint(1, 8))) for _ in range(40)]
    places = PLACES + DIALECT_PLACES[language]
    inserts = [place.replace("SELECT", "INSERT INTO seen SELECT") for place in places]
    template = "\n;".join(["DELETE FROM seen", *inserts, "SELECT v FROM seen"]).replace("@", "{{ params.x }}")
    sql.run(connection, "CREATE TABLE canary (v TEXT); CREATE TABLE seen (v TEXT)")
    for value in values:
        query = render(template, language, x=value)
        assert sql.run(connection, query) == [[f"<{value}>"]] * len(places), query
    assert sql.run(connection, "SELECT count(*) FROM canary") == [[0]]
