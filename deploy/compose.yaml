# See docs/administrators/deploying.md. Settings come from .env; example.env is its pattern.
name: essaygrade

x-confined: &confined
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-essaygrade: &essaygrade
  <<: *confined
  build:
    context: ..
  environment:
    ESSAYGRADE_PRODUCTION: "1"
    ESSAYGRADE_URL: https://${SITE_DOMAIN:?set it in .env}
    ESSAYGRADE_SECRET_KEY: ${ESSAYGRADE_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgres://essaygrade:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/essaygrade
    REDIS_URL: redis://redis:6379/0
    # These are passed on if .env has them.
    ESSAYGRADE_ENCODER:
    ESSAYGRADE_CROSS_ENCODER:
    ESSAYGRADE_PREDICTOR:
    ESSAYGRADE_LANGUAGE:
    ESSAYGRADE_MAIL_URL:
    ESSAYGRADE_MAIL_FROM:
    ESSAYGRADE_LMS_TIMEOUT:
    ESSAYGRADE_SYNC_SECONDS:
    ESSAYGRADE_JOB_CLAIM_SECONDS:
    ESSAYGRADE_BENCHMARK_ENCODERS:
    HF_HUB_OFFLINE:
    # Under another name, or a path in the shell of this machine would be passed on.
    REQUESTS_CA_BUNDLE: ${CA_BUNDLE:-}
  volumes:
    - home:/data
    - ${MODELS:-models}:/models
  networks: [default, stores]
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SITE_DOMAIN: ${SITE_DOMAIN:?set it in .env}
      TLS: ${TLS:?set it in .env}
      LABEL_STUDIO_DOMAIN: ${LABEL_STUDIO_DOMAIN:-label-studio.invalid}
      LABEL_STUDIO_TLS: ${LABEL_STUDIO_TLS:-internal}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./certificates:/certificates:ro
      - caddy:/data
    networks:
      default:
        # So the site reaches Label Studio at the address that its links give annotators.
        aliases: ["${LABEL_STUDIO_DOMAIN:-label-studio.invalid}"]
      annotation:

  web:
    <<: *essaygrade
    command: [essaygrade, serve, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 15s
      start_period: 2m

  lms-worker:
    <<: *essaygrade
    command: [essaygrade, worker, --only, lms]

  model-worker:
    <<: *essaygrade
    profiles: [cpu]
    # Graders' requests get a core first. The worker's own low priority ends at its container.
    cpu_shares: 128
    command: [essaygrade, worker, --only, model]

  gpu-worker:
    <<: *essaygrade
    profiles: [gpu]
    command: [essaygrade, worker, --only, model]
    build:
      context: ..
      args: {DEVICE: cuda}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: essaygrade
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [stores]
    shm_size: 256mb
    healthcheck:
      # Over TCP, which the temporary server of its first start does not answer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, essaygrade]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7.2
    restart: unless-stopped
    # It holds nothing that must survive.
    command: [redis-server, --save, ""]
    networks: [stores]

  label-studio:
    <<: *confined
    profiles: [label-studio]
    build:
      context: ..
      target: label-studio
    environment:
      LABEL_STUDIO_HOST: https://${LABEL_STUDIO_DOMAIN:-label-studio.invalid}
      LABEL_STUDIO_CSRF_TRUSTED_ORIGINS: https://${LABEL_STUDIO_DOMAIN:-label-studio.invalid}
      LABEL_STUDIO_SESSION_COOKIE_SECURE: "1"
      LABEL_STUDIO_USERNAME: owner@essaygrade.invalid
      # Without a password it stops, and makes no account.
      LABEL_STUDIO_PASSWORD: ${LABEL_STUDIO_PASSWORD:-}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_TOKEN:-}
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      LABEL_STUDIO_COLLECT_ANALYTICS: "false"
      LABEL_STUDIO_LATEST_VERSION_CHECK: "false"
      LABEL_STUDIO_SENTRY_DSN: ""
      LABEL_STUDIO_FRONTEND_SENTRY_DSN: ""
    volumes: ["label-studio:/data"]
    networks: [annotation]

# Neither has a route to the internet.
networks:
  stores: {internal: true}
  annotation: {internal: true}

volumes:
  caddy:
  home:
  label-studio:
  models:
  postgres:
