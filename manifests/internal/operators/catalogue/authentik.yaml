# The server starts an outpost for each provider that is set up in it. No resource asks for one.
title: authentik
source: goauthentik/helm
read: [charts/authentik/values.yaml, charts/authentik/Chart.yaml]
runs: [goauthentik/server, authentik/server]
images:
  - names: [ldap, proxy, radius]
    default: ghcr.io/goauthentik/{name}:{version}
  - name: rac
    default: ghcr.io/goauthentik/rac:{version}
    releases: ">=2024.2"
