package kustomize_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const withPlugins = baseAndOverlay + `
-- remote.yaml --
{apiVersion: builtin, kind: PatchStrategicMergeTransformer, metadata: {name: t}, paths: ["http://HOST/p"]}
-- patched/config.yaml --
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: local.yaml}
-- patched/kustomization.yaml --
resources: [config.yaml]
patches: [{target: {name: t}, patch: '- {op: replace, path: /path, value: "http://HOST/p"}'}]
-- site/kustomization.yaml --
resources: [../prod]
`

var onlySite = manifests.Options{Paths: []string{"site"}}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("got a request for %s", r.URL)
	}))
	defer server.Close()
	for name, field := range map[string]string{
		"inline":   `transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: "http://HOST/p"}']`,
		"file":     `validators: [../remote.yaml]`,
		"folder":   `transformers: [../patched]`,
		"keyed":    `generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, files: ["a=http://HOST/p"]}']`,
		"capitals": `Patches: [{Path: "HTTP://HOST/p"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, strings.ReplaceAll(withPlugins+field, "HOST", server.Listener.Addr().String()))
			result := scantest.Scan(t, onlySite)
			result.WantGap(record.GapSourceMissing, server.Listener.Addr().String()+"/p")
			result.WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
		})
	}
}

func TestAddressInAPatchIsOnlyAValue(t *testing.T) {
	scantest.Files(t, withPlugins+`patchesStrategicMerge:
  - '{apiVersion: v1, kind: Pod, metadata: {name: api}, spec: {containers: [{name: api, args: [--to=http://db]}]}}'
`)
	scantest.Scan(t, onlySite).WantNoGap()
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	for name, field := range map[string]string{
		"literal":       `secretGenerator: [{name: s, literals: [db=Sw0rdfish, broken]}]`,
		"half literal":  `secretGenerator: [{name: s, literals: [Sw0rdfish]}]`,
		"patch":         `patches: [{patch: "stringData: {db: Sw0rdfish"}]`,
		"nameless":      `patches: [{patch: "{kind: Secret, stringData: {db: Sw0rdfish}}"}]`,
		"old patch":     `patchesStrategicMerge: ["{kind: Secret, stringData: {db: Sw0rdfish}}"]`,
		"inline config": `generators: ["{kind: SecretGenerator, literals: [db=Sw0rdfish]}"]`,
		"lines":         `generators: ["kind: SecretGenerator\nliterals:\n- db=Sw0rdfish\n"]`,
		"plugin": `generators:
  - "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, literals: {db: Sw0rdfish}}"`,
		"object": "bases: [s.yaml]\n-- site/s.yaml --\n{kind: Secret, stringData: {db: Sw0rdfish}}",
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, withPlugins+field)
			_, err := manifests.Scan(t.Context(), onlySite)
			t.Log(err)
			if err == nil || strings.Contains(hint.Text(err), "Sw0rdfish") {
				t.Errorf("got the error %v", err)
			}
		})
	}
}
