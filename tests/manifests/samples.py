HEAD = "apiVersion: dagpod.io/v1alpha1\nkind: Dag\nmetadata: {name: etl}\nspec:\n"
"""Four lines."""

DAG = (
    HEAD
    + """\
  description: Café ☕
  startDate: 2027-01-01
  params: {city: Oslo, days: 3}
  defaults: &patient {retries: 2, retryDelay: 90s}
  tasks:
    - id: extract
      bash: |
        echo "{{ ds }}"
        echo done
    - id: load
      <<: *patient
      dependsOn: [extract]
      forEach: {items: [1, two]}
      python:
        source: "def main(): pass"
"""
)

SPEC = {
    "description": "Café ☕",
    "startDate": "2027-01-01",
    "params": {"city": "Oslo", "days": 3},
    "defaults": {"retries": 2, "retryDelay": "90s"},
    "tasks": [
        {"id": "extract", "bash": 'echo "{{ ds }}"\necho done\n'},
        {
            "id": "load",
            "retries": 2,
            "retryDelay": "90s",
            "dependsOn": ["extract"],
            "forEach": {"items": [1, "two"]},
            "python": {"source": "def main(): pass"},
        },
    ],
}


def with_task(*lines):
    """A Dag whose one task has its id on line 6, and these lines from line 7."""
    return HEAD + "  tasks:\n    - id: a\n" + "".join(f"      {line}\n" for line in lines)
