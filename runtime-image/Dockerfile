# What a task runs in unless it names an image. Build it from the top of the repository: `make images`.
ARG BASE=docker.io/library/python:3.13-slim
FROM ${BASE}

COPY runtime-image/requirements.txt constraints.txt /usr/share/dagpod/
# Every task waits for Python to start. So all bytecode is made here (the base ships none), and the
# hook that setuptools runs at each start is removed.
RUN cd /usr/share/dagpod \
    && pip install --no-cache-dir --requirement requirements.txt --constraint constraints.txt \
    && python -m compileall -q -j 0 -x '/(test|tests|lib2to3)/' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && find /usr -name distutils-precedence.pth -delete \
    && echo 'dagpod:x:1000:1000::/tmp:/bin/bash' >>/etc/passwd \
    && echo 'dagpod:x:1000:' >>/etc/group

COPY runtime-image/dagpod /usr/share/dagpod/dagpod
RUN packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))') \
    && mv /usr/share/dagpod/dagpod "$packages" \
    && python -m compileall -q "$packages/dagpod"

LABEL org.opencontainers.image.title="dagpod runtime" org.opencontainers.image.licenses="Apache-2.0"
USER 1000:1000
WORKDIR /tmp
CMD ["python", "-m", "dagpod.runner"]
