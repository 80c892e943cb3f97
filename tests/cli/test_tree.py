from dagpod_controller.cli.tree import outline


def drawn(**parents):
    return [
        branch + task
        for task, branch in outline({task: list(above) for task, above in parents.items()}).items()
    ]


def test_a_chain_runs_straight_down_however_long():
    chain = {"0": []} | {str(number): [str(number - 1)] for number in range(1, 5000)}
    assert set(outline(chain).values()) == {""}


def test_a_join_follows_the_branches_that_it_joins():
    assert drawn(a="", b="a", c="a", d="b", e="dc", f="e") == ["a", "├─ b", "│  d", "├─ c", "└─ e", "   f"]


def test_tasks_with_no_upstream_stand_side_by_side():
    assert drawn(a="", b="", c="ab") == ["├─ a", "├─ b", "└─ c"]
