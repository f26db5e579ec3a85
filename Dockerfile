# The site and its workers; see docs/administrators/deploying.md. The last stage is the default.
ARG BASE=python:3.11-slim-bookworm
FROM $BASE AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
# A new volume takes its owner and mode from the folder that it covers.
RUN useradd --uid 10001 --create-home essaygrade \
    && install -d -o essaygrade -g essaygrade -m 700 /data /models
ENV PATH=/opt/venv/bin:$PATH


# Not in the base, where COPY would mix its packages with those that the build has upgraded.
FROM base AS environment
RUN python3 -m venv /opt/venv


FROM environment AS label-studio
RUN pip install label-studio==1.23.2
# These settings erase stored exports after a withdrawal, which its own image would keep.
COPY annotation/label_studio/hosted/essaygrade_label_studio.py /opt/settings/
ENV PYTHONPATH=/opt/settings DJANGO_SETTINGS_MODULE=essaygrade_label_studio \
    LABEL_STUDIO_BASE_DATA_DIR=/data
USER 10001
WORKDIR /data
EXPOSE 8080
CMD ["label-studio", "start", "--no-browser", "--internal-host", "0.0.0.0", "--port", "8080", "--enable-legacy-api-token"]


FROM environment AS build
# cpu or cuda. PyPI's torch for Linux brings the CUDA libraries with it, several GB.
ARG DEVICE=cpu
# Where the build for the CPU comes from.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
WORKDIR /source
COPY requirements.txt ./
RUN torch=$(grep -o 'torch==[0-9.]*' requirements.txt) \
    && case "$DEVICE" in \
      cpu) pip install --no-deps --index-url "$TORCH_INDEX" "$torch+cpu" ;; \
      cuda) pip install "$torch" ;; \
      *) echo "DEVICE must be cpu or cuda" >&2; exit 1 ;; \
    esac
COPY . .
RUN grep -v '^-e' requirements.txt > /tmp/constraints.txt \
    && pip install --constraint /tmp/constraints.txt ".[production]"
# Into /opt/venv, which the site's user cannot write to.
RUN essaygrade fetchmodel --only-pandoc


FROM base AS essaygrade
COPY --from=build /opt/venv /opt/venv
RUN pip check
ENV ESSAYGRADE_PRODUCTION=1 ESSAYGRADE_HOME=/data HF_HOME=/models/huggingface
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["essaygrade", "serve", "--host", "0.0.0.0", "--port", "8000"]
