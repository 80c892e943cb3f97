from airflow.plugins_manager import AirflowPlugin


def quarter(ds):
    return f"Q{(int(ds[5:7]) + 2) // 3}"


class CalendarPlugin(AirflowPlugin):
    name = "calendar"
    macros = (quarter,)
