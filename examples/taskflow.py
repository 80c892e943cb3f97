"""TaskFlow: results pass from function to function, one task fans out, and a branch picks what follows."""

from datetime import date, datetime, timedelta
from decimal import Decimal

from dagpod import EmptyOperator, dag, task


@dag(
    schedule="@daily",
    start_date=datetime.fromisoformat("2027-01-01T00:00Z"),
    default_args={"retries": 1, "retry_delay": timedelta(seconds=30)},
)
def daily_sales(target: int = 100):
    """Adds up each shop's sales, and says whether the day met its target."""

    @task
    def extract(ds: str) -> dict[str, object]:
        return {"day": date.fromisoformat(ds), "shops": ["north", "south", "harbour"]}

    @task
    def sales(shop: str, day: date) -> Decimal:
        print(f"Reading the sales of {shop} on {day:%A}")
        return Decimal("9.95") * len(shop)

    @task.branch
    def judge(amounts: list[Decimal], target: int) -> str:
        return "celebrate" if sum(amounts) >= target else "investigate"

    @task.bash
    def celebrate() -> str:
        return "echo 'Target met on {{ ds }}'"

    found = extract()
    amounts = sales.partial(day=found["day"]).expand(shop=found["shops"])
    judge(amounts, target) >> [celebrate(), EmptyOperator(task_id="investigate")]


daily_sales()
