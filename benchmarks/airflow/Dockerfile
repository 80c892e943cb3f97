# Airflow as a peer: one image for its control plane, its database and its task pods.
ARG BASE=docker.io/library/python:3.13-slim
FROM ${BASE}
RUN pip install --no-cache-dir py-rattler \
    && python -c 'import asyncio, rattler; found = asyncio.run(rattler.solve(["conda-forge"], ["postgresql"], virtual_packages=rattler.VirtualPackage.detect())); asyncio.run(rattler.install(found, "/opt/postgresql", show_progress=False))' \
    && rm -rf /root/.cache \
    && echo 'airflow:x:1000:1000::/opt/airflow:/bin/bash' >>/etc/passwd
RUN pip install --no-cache-dir apache-airflow==3.4.1 apache-airflow-providers-cncf-kubernetes psycopg2-binary asyncpg \
    && python -m compileall -q -j 0 -x '/(test|tests|lib2to3)/' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
ENV AIRFLOW_HOME=/opt/airflow AIRFLOW__CORE__LOAD_EXAMPLES=False
COPY benchmarks/airflow/peer_dags.py /opt/airflow/dags/
COPY benchmarks/airflow/measure /opt/airflow/
RUN chown -R 1000 /opt/airflow
USER 1000
