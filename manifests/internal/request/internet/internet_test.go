package internet_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/request/internet"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

type object = map[string]any

func scan(t *testing.T, kind string, fields object) scantest.Result {
	t.Helper()
	fields["apiVersion"] = "v1"
	fields["kind"] = kind
	fields["metadata"] = object{"name": "a"}
	text, _ := json.Marshal(fields)
	scantest.Files(t, "-- a.json --\n"+string(text))
	return scantest.Scan(t, manifests.Options{SiteDomains: []string{"corp.com"}})
}

func scanContainer(t *testing.T, container object) scantest.Result {
	t.Helper()
	container["name"] = "tools"
	if container["image"] == nil {
		container["image"] = "alpine:3"
	}
	return scan(t, "Pod", object{"spec": object{"containers": []any{container}}})
}

func scanScript(t *testing.T, script string) scantest.Result {
	t.Helper()
	return scanContainer(t, object{"command": []string{"sh", "-ec"}, "args": []string{script}})
}

func wantGap(t *testing.T, result scantest.Result, does, fix string) {
	t.Helper()
	does, _, _ = strings.Cut(does, "PROGRAM")
	result.WantGap(record.GapNeedsInternet, does)
	if internet.Rules().Fixes[fix] == "" {
		t.Errorf("there is no fix %q", fix)
	}
}

func TestEachRuleReportsItsExample(t *testing.T) {
	for _, rule := range internet.Rules().Commands {
		wantGap(t, scanScript(t, rule.Example), rule.Does, rule.Fix)
	}
	for _, rule := range internet.Rules().Settings {
		wantGap(t, scanContainer(t, containerWith(rule.Example)), rule.Does, rule.Fix)
	}
	for _, rule := range internet.Rules().Fields {
		var value any = rule.Example
		for _, key := range slices.Backward(fields.SplitPath(rule.Path)) {
			value = object{strings.ReplaceAll(key, "*", "any"): value}
		}
		wantGap(t, scan(t, rule.Kinds[0], value.(object)), rule.Does, rule.Fix)
	}
}

// containerWith takes a flag, NAME=VALUE or an image.
func containerWith(setting string) object {
	name, value, isVariable := strings.Cut(setting, "=")
	switch {
	case strings.HasPrefix(setting, "-"):
		return object{"args": []string{setting}}
	case isVariable:
		return object{"env": []any{object{"name": name, "value": value}}}
	default:
		return object{"image": setting, "args": []string{}}
	}
}

func TestWhatStaysInTheSiteIsNoGap(t *testing.T) {
	scanScript(t, `
# curl https://github.com/acme/shop/issues/12
echo "to debug: apk add curl; see https://kubernetes.io/docs/"
until wget -qO- http://db.shop:8080/ready; do sleep 1; done
curl http://queue.shop.svc.cluster.local/ready http://10.20.0.5/ https://files.corp.com/tool
curl -d https://github.com/acme http://hook/
pip install --index-url https://pypi.corp.com/simple requests
apk add --no-network /packages/curl.apk
pip install /wheels/tool.whl
npx prisma migrate deploy
curl -x http://proxy.provider.net:3128 http://shop/
curl -o cache.io/tool shop:8080/tool
`).WantNoGap()
}

func TestOtherSpellingsOfAFetch(t *testing.T) {
	for script, want := range map[string]string{
		`wget -qO- get.helm.sh/helm.tgz`:              "downloads get.helm.sh/helm.tgz",
		`wget -T 10 https://dl.k8s.io/kubectl`:        "downloads https://dl.k8s.io/kubectl",
		`nsenter -m -- bash -c 'apt-get install nfs'`: "installs packages with apt-get",
		`pip3.12 --no-cache-dir install requests`:     "installs packages with pip3.12",
		`pip install https://github.com/acme/a.whl`:   "with pip from https://github.com/acme/a.whl",
		`npm -g install yarn`:                         "installs packages with npm",
		`npx -y cowsay`:                               "installs packages with npx",
	} {
		scanScript(t, script).WantGap(record.GapNeedsInternet, want)
	}
}

func TestAPodOfAServiceIsNoHostOnTheInternet(t *testing.T) {
	scantest.Files(t, `
-- app.yaml --
apiVersion: v1
kind: Service
metadata: {name: vault, namespace: security}
---
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers: [{name: shop, image: "debian:12", command: [curl, "http://vault-0.vault.security:8200/"]}]
`)
	scantest.Scan(t, manifests.Options{}).WantNoGap()
}

func TestDownloadNamesItsAddressInTheSiteAndNoSecret(t *testing.T) {
	result := scanContainer(t, object{
		"env":     []any{object{"name": "BASE", "value": "https://user:secret@dl.k8s.io"}},
		"command": []string{"bash", "-c", `wget "$BASE/kubectl?token=secret"`},
	})
	result.WantGap(record.GapNeedsInternet, "container tools downloads https://dl.k8s.io/kubectl")
	result.WantGap(record.GapNeedsInternet, "SERVER/files/dl.k8s.io/kubectl")
	if text, _ := json.Marshal(result.Gaps); strings.Contains(string(text), "secret") {
		t.Errorf("got the gaps %s", text)
	}
}

func TestAScriptCountsForTheContainerThatRunsIt(t *testing.T) {
	scantest.Files(t, `
-- app.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts}
data: {setup.sh: apt-get install -y jq}
---
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - {name: shop, image: "debian:12", volumeMounts: [{name: v, mountPath: /etc/shop}]}
    - {name: setup, image: "debian:12", command: [sh, /s/setup.sh], volumeMounts: [{name: v, mountPath: /s}]}
  volumes: [{name: v, configMap: {name: scripts}}]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapNeedsInternet, "container setup installs packages with apt-get")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestOnlyAMountedScriptCounts(t *testing.T) {
	scantest.Files(t, `
-- app.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts}
data:
  start.sh: apt-get install -y jq
  other.sh: pip install requests
  notes.txt: npm install
---
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers: [{name: shop, image: "debian:12", volumeMounts: [{name: v, mountPath: /start.sh, subPath: start.sh}]}]
  volumes: [{name: v, configMap: {name: scripts}}]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapNeedsInternet, "app.yaml:5: container shop installs packages with apt-get")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}
