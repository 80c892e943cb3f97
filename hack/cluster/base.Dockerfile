# The base with nothing of dagpod in it: the end-to-end tests' "plain Python image".
ARG BASE
FROM ${BASE}
CMD ["python3"]
