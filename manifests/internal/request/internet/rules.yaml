# What makes a container, or well-known software, fetch from the internet.
#
# Every rule has these:
#   does     what happens, in words that the address can follow
#   host     what is asked where the match names no address. Without it, such a match is none.
#   fix      a key of "fixes". "download" stands for a file that a bundle can carry.
#   example  something that the rule reports. It is the rule's test.
# Patterns are regular expressions. Where one has groups, the last is the address.

# A command that a container runs, as one line. The first rule that matches counts.
#   runs, unless   patterns of the line
#   byAddress      it fetches only the URLs among its arguments
#   withoutScheme  it takes HOST/PATH for a URL too
commands:
  - runs: ^(curl|wget|aria2c)\b
    unless: ^curl.* ((-X ?|--request[ =])(POST|PUT|PATCH|DELETE)|(-d|--data[\w-]*|--json|-F|-T)[ =])| --post-(data|file)
    byAddress: true
    withoutScheme: true
    does: downloads
    fix: download
    example: curl -fsSL -o /tools/tool https://github.com/acme/tool/releases/download/v1/tool
  - runs: ^(curl|wget)\b
    byAddress: true
    does: calls
    fix: service
    example: curl -X POST -d done https://hooks.slack.com/services/a
  - runs: ^git .*\b(clone|fetch|pull|remote add|ls-remote)\b
    byAddress: true
    does: clones
    fix: git
    example: git clone --depth 1 git@github.com:acme/site.git
  - runs: ^(kubectl|oc) .*\b(apply|create|replace)\b
    byAddress: true
    does: applies
    fix: download
    example: kubectl apply -f https://github.com/acme/app/releases/download/v1/install.yaml
  - runs: ^helm .*\b(repo add|pull|install|upgrade|template)\b
    byAddress: true
    does: gets a chart from
    fix: chart
    example: helm repo add acme https://acme.github.io/charts
  - runs: ^(rpm|apk|yum|dnf|microdnf|zypper) .*://\S+\.(rpm|apk)$
    byAddress: true
    does: downloads
    fix: download
    example: yum install -y https://dl.fedoraproject.org/pub/epel/epel-release-latest-9.noarch.rpm
  - runs: ^(install_packages|apk .*\b(add|update|upgrade)|(apt|apt-get) .*\b(install|update|upgrade)|(yum|dnf|microdnf|tdnf|zypper) .*\b(install|update|in))\b
    unless: ' --no-network|\.(apk|deb|rpm)$'
    does: installs packages with PROGRAM
    fix: packages
    example: apk add --no-cache curl
  - runs: ^((pip[\d.]*|pipx|python[\d.]* -m pip|uv pip|conda|mamba|gem|bundle|composer|cargo|go|ansible-galaxy( \w+)?|luarocks)( -\S+)* install|(npm|pnpm|yarn)( -\S+)* (install|i|ci|add)|npx (-y|--yes|\S+@)|uvx|go get)\b
    unless: ' --(no-index|offline|local)\b| [^\s:]+\.whl$'
    does: installs packages with PROGRAM
    fix: packages
    example: pip install requests
  - runs: ^grafana(-cli| cli) .*plugins install
    does: installs a plugin from
    host: grafana.com
    fix: plugins
    example: grafana-cli plugins install grafana-clock-panel
  - runs: ^(elasticsearch|opensearch|logstash|kibana|opensearch-dashboards)-plugin install
    unless: ' file:'
    does: installs a plugin with PROGRAM
    fix: plugins
    example: bin/elasticsearch-plugin install --batch analysis-icu
  - runs: ^jenkins-plugin-cli .*(--plugins|--plugin-file|-[pf])\b
    does: installs a plugin from
    host: updates.jenkins.io
    fix: plugins
    example: jenkins-plugin-cli --plugins git
  - runs: ^confluent-hub install
    unless: \.zip$
    does: installs a plugin from
    host: api.hub.confluent.io
    fix: plugins
    example: confluent-hub install --no-prompt acme/connector:1.0
  - runs: ^ollama (pull|run)\b
    does: gets a model from
    host: registry.ollama.ai
    fix: model
    example: ollama pull llama3
  - runs: ^(huggingface-cli|hf) download
    does: gets a model from
    host: huggingface.co
    fix: model
    example: huggingface-cli download acme/model
  - runs: ^freshclam\b
    does: updates its database from
    host: database.clamav.net
    fix: database
    example: freshclam --stdout

# A container's settings, as lines: "image NAME", then NAME=VALUE for each variable, then each word of its command.
#   has, unless   patterns of those lines
settings:
  - has: (?m)^GF_(?:INSTALL_PLUGINS|PLUGINS_PREINSTALL(?:_SYNC)?)=(?:[^\s,;@]+@[^\s,;@]*@)?([^\s,;]+)
    does: installs a plugin from
    host: grafana.com
    fix: plugins
    example: GF_INSTALL_PLUGINS=grafana-clock-panel
  - has: (?m)^NEO4J(?:LABS)?_PLUGINS=.*"(?:apoc-extended|n10s|graph-data-science)"
    does: installs a plugin from
    host: github.com
    fix: plugins
    example: NEO4J_PLUGINS=["n10s"]
  - has: (?m)^_PIP_ADDITIONAL_REQUIREMENTS=\S
    unless: (?m)^PIP_INDEX_URL=
    does: installs packages with pip from
    host: pypi.org
    fix: packages
    example: _PIP_ADDITIONAL_REQUIREMENTS=pandas
  - has: (?m)^(?:GIT_?SYNC_REPO=|--repo=)(\S+\.git|git@\S+|https://git\S+)$
    does: clones
    fix: git
    example: GITSYNC_REPO=https://github.com/acme/dags.git
  - has: (?m)^(?:SCANNER_)?TRIVY_DB_REPOSITORY=([^\s,]+)
    unless: (?m)^(?:SCANNER_)?TRIVY_SKIP_(?:DB_)?UPDATE=true
    does: updates its vulnerability database from
    fix: database
    example: TRIVY_DB_REPOSITORY=ghcr.io/aquasecurity/trivy-db
  - has: (?m)^(?:SCANNER_)?TRIVY_SKIP_(?:DB_)?UPDATE=false
    unless: (?m)^(?:SCANNER_)?TRIVY_DB_REPOSITORY=\S
    does: updates its vulnerability database from
    host: mirror.gcr.io
    fix: database
    example: SCANNER_TRIVY_SKIP_UPDATE=false
  - has: (?m)^GRYPE_DB_UPDATE_URL=(\S+)
    unless: (?m)^GRYPE_DB_AUTO_UPDATE=false
    does: updates its vulnerability database from
    fix: database
    example: GRYPE_DB_UPDATE_URL=https://grype.anchore.io/databases
  - has: (?m)^image \S*clamav/clamav
    unless: (?m)^CLAMAV_NO_FRESHCLAMD=true
    does: updates its database from
    host: database.clamav.net
    fix: database
    example: clamav/clamav:1.4
  - has: (?m)^(?:HF_MODEL_ID=|--model(?:-id)?[=\n]|vllm\nserve\n)[\w-]+/[\w.-]+$
    unless: (?m)^(?:HF_HUB_OFFLINE=(?:1|true)|HF_ENDPOINT=)
    does: gets a model from
    host: huggingface.co
    fix: model
    example: --model=acme/model-7b
  - has: (?mi)^--certificatesresolvers\.[\w-]+\.acme\.caserver=(\S+)
    does: gets certificates from
    fix: acme
    example: --certificatesresolvers.main.acme.caServer=https://acme.zerossl.com/v2/DV90
  - has: (?mi)^--certificatesresolvers\.[\w-]+\.acme\.(?:email|storage)=
    unless: (?mi)\.acme\.caserver=
    does: gets certificates from
    host: acme-v02.api.letsencrypt.org
    fix: acme
    example: --certificatesresolvers.main.acme.storage=/data/acme.json
  - has: (?m)^--maxmind-license-key[=\n]
    unless: (?m)^--maxmind-mirror
    does: updates its database from
    host: download.maxmind.com
    fix: database
    example: --maxmind-license-key=a

# A field of an object.
#   kinds, path   where it is; * is every item of a list or map
#   value         a pattern that finds the addresses in its text. Without it, the whole value counts.
fields:
  - kinds: [Issuer, ClusterIssuer]
    path: spec.acme.server
    does: gets certificates from
    fix: acme
    example: https://acme-v02.api.letsencrypt.org/directory
  - kinds: [GrafanaDashboard]
    path: spec.grafanaCom.id
    does: gets a dashboard from
    host: grafana.com
    fix: dashboard
    example: "1860"
  - kinds: [GrafanaDashboard, GrafanaLibraryPanel]
    path: spec.url
    does: downloads
    fix: download
    example: https://grafana.com/api/dashboards/1860/revisions/37/download
  - kinds: [GrafanaDashboard, GrafanaDatasource]
    path: spec.plugins.*.name
    does: installs a plugin from
    host: grafana.com
    fix: plugins
    example: grafana-clock-panel
  - kinds: [DataVolume, VolumeImportSource]
    path: spec.source.http.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [VirtualMachine]
    path: spec.dataVolumeTemplates.*.spec.source.http.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [VirtualMachineImage]
    path: spec.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [BackingImage]
    path: spec.sourceParameters.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [BareMetalHost]
    path: spec.image.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [Metal3MachineTemplate]
    path: spec.template.spec.image.url
    does: downloads
    fix: download
    example: https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img
  - kinds: [AgentServiceConfig]
    path: spec.osImages.*.url
    does: downloads
    fix: download
    example: https://mirror.openshift.com/pub/openshift-v4/x86_64/dependencies/rhcos/latest/rhcos-live.x86_64.iso
  - kinds: [InferenceService]
    path: spec.predictor.*.storageUri
    value: ^(?:hf://|(https?://\S+))
    does: gets a model from
    host: huggingface.co
    fix: model
    example: hf://acme/model
  - kinds: [InferenceService]
    path: spec.predictor.*.storageUri
    value: ^gs://
    does: gets a model from
    host: storage.googleapis.com
    fix: model
    example: gs://acme/model
  - kinds: [KafkaConnect]
    path: spec.build.plugins.*.artifacts.*.url
    does: downloads
    fix: download
    example: https://repo1.maven.org/maven2/acme/connector.tar.gz
  - kinds: [WasmPlugin]
    path: spec.url
    value: ^https?://\S+
    does: downloads
    fix: download
    example: https://github.com/acme/filter/releases/download/v1/filter.wasm
  - kinds: [OpenSearchCluster]
    path: spec.general.pluginsList.*
    does: installs a plugin from
    host: artifacts.opensearch.org
    fix: plugins
    example: repository-s3
  - kinds: [BuildConfig]
    path: spec.source.git.uri
    does: clones
    fix: git
    example: https://github.com/acme/app.git
  - kinds: [ClusterRepo]
    path: spec.gitRepo
    does: clones
    fix: git
    example: https://git.rancher.io/charts
  - kinds: [ClusterPolicy, Policy]
    path: spec.rules.*.verifyImages.*.attestors.*.entries.*.*.rekor.url
    does: checks signatures at
    fix: service
    example: https://rekor.sigstore.dev
  - kinds: [Plan]
    path: spec.channel
    does: asks for the newest release at
    fix: service
    example: https://update.k3s.io/v1-release/channels/stable
  - kinds: [ConfigMap]
    path: data.plugins\.txt
    value: ^\s*[\w-]+:\w
    does: has Jenkins install plugins from
    host: updates.jenkins.io
    fix: plugins
    example: kubernetes:4353.vb_47977da_9417
  - kinds: [ConfigMap]
    path: data.falcoctl\.yaml
    value: 'url: (https://\S+)'
    does: has Falco get its rules by the index
    fix: database
    example: "indexes: [{name: a,\n url: https://falcosecurity.github.io/falcoctl/index.yaml\n}]"
  - kinds: [ConfigMap]
    path: data.trivy\.dbRepository
    does: has Trivy update its vulnerability database from
    fix: database
    example: mirror.gcr.io/aquasec/trivy-db

fixes:
  download: put the file in the image, or on a server in the site
  service: point it at a server in the site; or, if it may fail, accept this gap
  git: push the repository to the site's Git server, and give it that address
  chart: carry the chart with --chart, and give it the address that 'airgap load' prints
  packages: build an image that has the packages; or point it at a mirror in the site, and accept this gap
  plugins: build an image that has the plugins, or mount them from a volume
  model: carry the model with --file or in an image, and have it read from a volume
  database: carry the database, give it that address in the site, and renew it with each trip; or switch updates off
  acme: use an issuer of the site's own, such as a CA or an ACME server there
  dashboard: download the dashboard's JSON, and put it in the resource or a ConfigMap
