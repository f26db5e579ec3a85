# The site and its workers; see docs/administrators/deploying.md. The last stage is the default.
FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
# A new volume takes its owner and mode from the folder that it covers.
RUN useradd --uid 10001 --create-home essaygrade \
    && install -d -o essaygrade -g essaygrade -m 700 /data /models \
    && python -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH


FROM base AS label-studio
RUN pip install label-studio==1.23.2
# These settings erase stored exports after a withdrawal, which its own image would keep.
COPY annotation/label_studio/hosted/essaygrade_label_studio.py /opt/settings/
ENV PYTHONPATH=/opt/settings DJANGO_SETTINGS_MODULE=essaygrade_label_studio \
    LABEL_STUDIO_BASE_DATA_DIR=/data
USER 10001
WORKDIR /data
EXPOSE 8080
CMD ["label-studio", "start", "--no-browser", "--internal-host", "0.0.0.0", "--port", "8080", "--enable-legacy-api-token"]


FROM base AS build
# cpu or cuda. PyPI's torch for Linux brings the CUDA libraries with it, several GB.
ARG DEVICE=cpu
WORKDIR /source
COPY pyproject.toml requirements.txt ./
RUN case "$DEVICE" in \
      cpu) index=https://download.pytorch.org/whl/cpu ;; \
      cuda) index=https://pypi.org/simple ;; \
      *) echo "DEVICE must be cpu or cuda" >&2; exit 1 ;; \
    esac \
    && pip install --index-url "$index" "$(grep -o 'torch==[0-9.]*' pyproject.toml)"
COPY . .
RUN grep -v '^-e' requirements.txt > /tmp/constraints.txt \
    && pip install --constraint /tmp/constraints.txt ".[production]"
# Into /opt/venv, which the site's user cannot write to.
RUN essaygrade fetchmodel --only-pandoc


FROM base AS essaygrade
COPY --from=build /opt/venv /opt/venv
ENV ESSAYGRADE_PRODUCTION=1 ESSAYGRADE_HOME=/data HF_HOME=/models/huggingface
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["essaygrade", "serve", "--host", "0.0.0.0", "--port", "8000"]
