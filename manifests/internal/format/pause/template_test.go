package pause_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const templateStart = `version = 2
oom_score = {{ oom_score | default(0) }}
[plugins."io.containerd.grpc.v1.cri"]
`

func TestTemplateWithAName(t *testing.T) {
	for _, name := range []string{"config.toml", "config.toml.j2"} {
		scantest.Files(t, "-- "+name+" --\n"+templateStart+`sandbox_image = "registry.k8s.io/pause:3.9"`)
		result := scantest.Scan(t, manifests.Options{})
		result.WantImages("registry.k8s.io/pause:3.9")
		result.Rewrite().WantText(name, templateStart+`sandbox_image = "reg.site/m/registry.k8s.io/pause:3.9"`)
	}
}

func TestTemplateWithAVariable(t *testing.T) {
	template := "-- templates/config.toml.j2 --\n" + templateStart + `sandbox_image = "{{ host }}/pause:3.9"` + "\n"
	scantest.Files(t, template)
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapPlaceholder, "config.toml.j2:4")

	scantest.Files(t, template+"-- defaults/main.yml --\nhost: a.example\n-- group_vars/all.yml --\nhost: b.example\n")
	scantest.Scan(t, manifests.Options{}).WantImages("b.example/pause:3.9")
}

func TestTemplateThatLeavesTheDefault(t *testing.T) {
	scantest.Files(t, "-- config.toml.j2 --\n"+templateStart)
	result := scantest.Scan(t, manifests.Options{Paths: []string{"."}, Runtimes: []string{"containerd@1.6.20"}})
	result.WantImages("registry.k8s.io/pause:3.6")
	result.Rewrite().WantGap(record.GapNotRepointed, "its built-in pause image")
}
