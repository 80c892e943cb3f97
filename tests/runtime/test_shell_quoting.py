"""Values from a run, through templates into the real bash and sh."""

import random
import subprocess
from contextlib import suppress

import pytest

from dagpod.errors import TemplateError
from dagpod.templating.shell import fill
from tests.runtime.shapes import HOSTILE, render

# Each prints its value between angle brackets.
PORTABLE = [
    "printf '<%s>' @",
    "printf '<%s>' \"@\"",
    "printf '<%s>' '@'",
    "printf %s '<'@\">\"",
    "printf %s \"$(printf '<%s>' @)\"",
    'printf %s "$(printf \'<%s>\' "@")"',
    'printf %s "$(printf %s "$(printf %s \'<@>\')")"',
    "printf %s \"`printf '<%s>' @`\"",
    "printf %s \"`printf '<%s>' '@'`\"",
    "v=@; printf '<%s>' \"$v\"",
    "printf '<%s>' \"${unset:-@}\"",
    "printf '<%s>' ${unset:-@}",
    'e=; printf %s "<$e@>"',
    'printf %s "$(cat <<EOF\n<@>\nEOF\n)"',
    "printf %s \"$(cat <<'EOF'\n<@>\nEOF\n)\"",
    'printf %s "$(cat <<-"EOF"\n\t<@>\n\tEOF\n)"',
    "printf %s \"$(cat <<EOF\n$(printf '<%s>' '@')\nEOF\n)\"",
    "# it's @\nprintf '<%s>' @ # \"@",
    "printf %s \"$(case a in a) printf '<%s>' @;; esac)\"",
    "f() { printf '<%s>' \"$1\"; }; f @",
    "for w in @; do printf '<%s>' \"$w\"; done",
    "(printf '<%s>' @) | cat",
    'sh -c \'printf "<%s>" "$1"\' sh @',
    "printf '<%s>' \\\n  @",
]
BASH_ONLY = [
    "printf %s $'<@>'",
    "a=(@ x); printf '<%s>' \"${a[0]}\"",
    "cat <(printf '<%s>' @)",
    "[[ @ == @ && 1 -eq 1 ]] && printf '<%s>' @",
    "printf %s \"$(cat <<< '<@>')\"",
]
# Each prints nothing, and could leave a careless scanner in the wrong state.
NOISE = [
    ": \"it's\" '\"' \\' \\\" a#b $# $((1 << 2))",
    "# don't `",
    ": <<'X'\nit's $( \" `\nX",
    ": <<A <<'B'\n'\nA\n\"\nB",
    "case x in (y) ;; x) : ')' ;; esac",
    ': "${HOME:+"a\'b"}" "${PATH%%:*}" 2>&1',
]
ALPHABET = [*"'\"`$\\(){}[]<>|&;#*?~!= \t\n\r\x01\x7fé", "$(", "touch pwned", "EOF", "\nEOF\n", "${x}", "-n"]


def run(shell, template, folder, **conf):
    script = render(template, "shell", params={"flags": "-a  -b"}, **conf)
    done = subprocess.run([shell, "-c", script], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert not list(folder.iterdir()), script
    assert (done.returncode, done.stderr) == (0, b""), script
    return done.stdout.decode()


@pytest.mark.parametrize(("shell", "places"), [("bash", PORTABLE + BASH_ONLY), ("sh", PORTABLE)])
def test_any_value_arrives_as_text_in_any_place(shell, places, tmp_path):
    chance = random.Random(1)
    values = HOSTILE + ["".join(chance.choices(ALPHABET, k=chance.randint(1, 9))) for _ in range(25)]
    for value in values:
        lines = [line for place in places for line in (chance.choice(NOISE), place)]
        template = "\n".join(lines).replace("@", "{{ params.x }}")
        assert run(shell, template, tmp_path, x=value) == f"<{value}>" * len(places)


VALUE = "a b'; touch pwned; '\"$(touch pwned)"


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("{{ dag_run.conf['x'] }}", [VALUE]),
        ("{{ dag_run.conf.get('x', 'y z') }} {{ dag_run.conf.get('no', 'y z') }}", [VALUE, "y", "z"]),
        ("{{ params.get('x') }} {{ params.no | default('y z') }}", [VALUE, "y", "z"]),
        ("{{ params.x | upper | lower | trim }}", [VALUE]),
        ("{{ params.x[1:] }} {{ params.x[3] }}", [VALUE[1:], "'"]),
        ("{{ 'y ' ~ params.x }} {{ params.x + ' z' }}", ["y", VALUE, VALUE, "z"]),
        ("{{ '%s' % params.x }} {{ '{}'.format(params.x) }} {{ '%s' | format(params.x) }}", [VALUE] * 3),
        ("{{ params.x.replace('a', 'b') }} {{ 'q'.replace('q', params.x) }}", ["b" + VALUE[1:], VALUE]),
        ("{{ params.x * 2 }}", [VALUE * 2]),
        ("{{ params.all | join(' ') }} {{ ' '.join(params.all) }}", [VALUE, "c d"] * 2),
        ("{{ params.x.split() | join(' ') }}", VALUE.split()),
        ("{{ params.all | map('trim') | join(' ') }}", [VALUE, "c d"]),
        ("{{ params.all | first }} {{ params.all }}", [VALUE, str([VALUE, "c d"])]),
        ("{{ macros.json.loads(params.all | tojson)[0] }}", [VALUE]),
        ("{{ params.x.encode().decode() }}", [VALUE]),
        ("{% for v in params.all %}{{ v }} {% endfor %}", [VALUE, "c d"]),
        ("{% for k, v in params.map.items() %}{{ k }} {{ v }}{% endfor %}", [VALUE, VALUE]),
        ("{% for c in params.x %}{{ c }}{% endfor %}", [VALUE]),
        ("{% set a, b = params.all %}{% with c = a %}{{ c }}{% endwith %}", [VALUE]),
        ("{% set l = [] %}{% do l.extend(params.all) %}{{ l[0] }}", [VALUE]),
        ("{% set l = [] %}{% do l.extend(params.x) %}{{ l | join }}", [VALUE]),
        ("{% set n = namespace(v='') %}{% set n.v = params.x %}{{ n.v }}", [VALUE]),
        ("{% set block %}y {{ params.x }}{% endset %}{{ block }}", ["y", VALUE]),
        (
            "{% macro m(v) %}y {{ v }}{% endmacro %}{{ m(params.x) }} {{ m('p q') }}",
            ["y", VALUE, "y", "p", "q"],
        ),
        ("{% macro m() %}{{ caller() }}{% endmacro %}{% call m() %}{{ params.x }}{% endcall %}", [VALUE]),
        ("{% filter upper %}{{ params.x }}{% endfilter %}", [VALUE.upper()]),
        ("{{ 'y z' if params.x else params.x }}", ["y", "z"]),
        ("{{ params.flags }} {{ params.all[1] | safe }}", ["-a", "-b", "c", "d"]),
        ('"${{ params.x }}" "\\{{ params.x }}"', ["$" + VALUE, "\\" + VALUE]),
        ("$(( {{ params.count }} + 1 ))", ["42"]),
    ],
)
def test_a_value_stays_data_whatever_the_template_does_with_it(expression, words, tmp_path):
    conf = {"x": VALUE, "all": [VALUE, "c d"], "map": {VALUE: VALUE}, "count": "41"}
    assert run("bash", f"printf '%s\\n' {expression}", tmp_path, **conf).splitlines() == words


@pytest.mark.parametrize(
    "script",
    [
        "echo $(( @ ))",
        "(( @ > 1 ))",
        "echo $[@]",
        "echo ${a[@]} ${b[0]:@}",
        "a[@]=1",
        "let n=@",
        "declare -i n=@",
        'if [[ -n x && "@" -gt 1 ]]; then :; fi',
        "@\n",
        "eval echo @",
        "sudo bash -ec 'echo @'",
        "bash <<EOF\necho @\nEOF",
        "bash -c -- 'echo @'",
        "sh -ce 'echo @'",
        "su etl -c 'echo @'",
        "bash <<< 'echo @'",
        "sudo -u etl bash <<EOF\necho @\nEOF",
        "bash -s one <<EOF\necho @\nEOF",
        "ssh host echo @",
        "timeout 10 /usr/bin/ssh host 'echo @'",
        "ssh -T -i key host <<'EOF'\necho @\nEOF",
        "ssh host sudo bash -s <<EOF\necho @\nEOF",
        "cat <<@\nx",
        "n=@; echo $((n))",
        'n="@"; [[ $n -gt 1 ]]',
        "n=@; m=$n; let m+1",
        'export n=@; echo "${PATH:n}"',
        "for n in @; do echo $(( $n )); done",
        "declare -gi n; n=@",
        'c="echo @"; eval "$c"',
        'c=@; bash -c "echo ${c}"',
        "[[ ! ( -z x || @ -eq 1 ) ]]",
        "[ -v @ ]",
        "printf -v @ x",
        "read @",
        "unset @",
        "declare @=1",
        "declare -a x=@",
        "declare -n r=@",
        "a=([@]=1)",
        "cat <<'EOF' | tee log | sh\necho @\nEOF",
        "printf 'echo %s' @ |\n sh",
        "bash -euo pipefail >log 2>&1 <<EOF\necho @\nEOF",
        "<<EOF bash\necho @\nEOF",
        "kubectl exec -i pod -- sh <<EOF\necho @\nEOF",
        "sudo su - etl <<EOF\necho @\nEOF",
        "source /dev/stdin <<< 'echo @'",
        "source <(echo echo @)",
        "\"$SHELL\" -cl 'echo @'",
        "2>log command -p \\eval echo @",
        "function f { eval echo @; }",
        "trap -- 'echo @' EXIT",
        "echo >& @",
    ],
)
def test_a_value_is_refused_where_the_shell_would_evaluate_it(script):
    for value in ("a[$(touch pwned)]", "a[b c]"):
        with pytest.raises(TemplateError, match="cannot be kept as data"):
            render(script.replace("@", "{{ params.x }}"), "shell", x=value)


@pytest.mark.parametrize(
    "script",
    [
        "f() { (( $1 )); }; f @",
        "read n <<< @; [[ n -eq 1 ]]",
        "a=(@); let a[0]",
        "echo @ >f; echo $(( $(cat f) ))",
    ],
)
def test_a_command_in_brackets_is_refused_where_it_could_reach_arithmetic_unseen(script):
    with pytest.raises(TemplateError, match="holds a command in brackets"):
        render(script.replace("@", "{{ params.x }}"), "shell", x="a[$(touch pwned)]")


def test_any_script_is_filled_or_refused():
    chance = random.Random(2)
    marks = [
        *"<>|&;()[]{}$`'\"\\#\n =-2a\0\0",
        "<<",
        "[[ ",
        " ]]",
        "for ",
        "cat ",
        "bash ",
        "declare ",
        "ssh ",
    ]
    for _ in range(5_000):
        script = "".join(chance.choices(marks, k=chance.randint(1, 12)))
        with suppress(TemplateError):
            assert "\0" not in fill(script, ["a b"] * script.count("\0"))


@pytest.mark.parametrize(
    "script",
    [
        "echo by ssh @",
        "sudo cp @ /srv",
        "timeout 10 bash load.sh @",
        "bash load.sh <<< @",
        'f=@; [[ $(wc -l < "$f") -gt 1 ]]',
        "n=$(wc -l < @); ((n > 1))",
        "f=@; eval 'cat \"$f\"'",
        "f=@; for ((i = 0; i < 2; i++)); do echo $f; done",
        "declare -a files=(@); export NAME=@",
        "echo @ || bash",
        "cat @ | bash load.sh",
        "[ @ -eq 1 ]",
        "ssh -i key host 'cat > file' <<EOF\n@\nEOF",
    ],
)
def test_a_value_near_a_shell_that_does_not_evaluate_it_is_taken(script):
    assert "${_dagpod_1}" in render(script.replace("@", "{{ params.x }}"), "shell", x="a b")


def test_a_quoted_here_document_keeps_its_own_text(tmp_path):
    template = "cat <<'EOF'\n$HOME `a` \\n\\\n{{ params.x }}\nEOF\necho after"
    assert run("sh", template, tmp_path, x="EOF") == "$HOME `a` \\n\\\nEOF\nafter\n"


def test_a_plain_word_is_written_as_airflow_writes_it():
    assert render("ls /data/{{ params.x }}", "shell", x="eu-1.csv") == "ls /data/eu-1.csv"


async def test_literal_items_are_the_authors_text_and_those_of_a_result_are_data(run_dag):
    script = "printf '<%s>' {{ item }}"
    tasks = [
        {"id": "make", "bash": """echo '["-a -b"]'""", "output": "JSON"},
        {"id": "written", "forEach": {"items": ["-a -b"]}, "bash": script},
        {"id": "supplied", "forEach": {"from": "make"}, "bash": script},
        {"id": "mixed", "forEach": {"concat": [{"items": ["c"]}, {"from": "make"}]}, "bash": script},
    ]
    run = await run_dag({"tasks": tasks})
    assert await run.xcom("written") == ["<-a><-b>"]
    assert await run.xcom("supplied") == ["<-a -b>"]
    assert await run.xcom("mixed") == ["<c>", "<-a -b>"]
