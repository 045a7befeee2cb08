# Build from the repository's root: docker build -f infra/Dockerfile -t troupe .

# The full image can compile SQLite's driver where no binary can be fetched.
FROM node:24-bookworm AS dependencies
WORKDIR /opt/troupe
COPY package.json package-lock.json ./
RUN npm pkg delete scripts.prepare
RUN npm ci --omit=dev

FROM node:24-bookworm-slim AS build
WORKDIR /opt/troupe
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . ./
RUN node scripts/build.mjs

FROM node:24-bookworm-slim
# The sandbox for commands. It works only if the container may make user namespaces: see docs/security.md.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/troupe
COPY --from=dependencies /opt/troupe/node_modules node_modules
COPY --from=build /opt/troupe/dist dist
COPY package.json ./
RUN ln -s /opt/troupe/dist/cli.js /usr/local/bin/troupe

# Any user can write there, so the image can run as whoever owns the project folder.
ENV HOME=/tmp
USER 1000:1000
WORKDIR /project
ENTRYPOINT ["troupe"]
CMD ["host"]
