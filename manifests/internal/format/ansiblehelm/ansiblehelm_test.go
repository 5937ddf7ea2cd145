package ansiblehelm_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const playbook = `
-- site.yml --
- hosts: localhost
  tasks:
    - kubernetes.core.helm_repository: {name: acme, repo_url: "$CHARTS"}
    - block:
        - kubernetes.core.helm:
            name: web
            chart_ref: acme/web
            chart_version: "{{ web_version }}"
            values:
              metrics: {enabled: "{{ with_metrics }}"}
              host: "{{ ansible_fqdn }}"
`

func TestTaskWithTheProjectsVariables(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan(playbook+`
-- group_vars/all.yml --
web_version: 1.0.0
with_metrics: true
`).Cross(scantest.Web, scantest.Metrics)
	rewritten.WantText("site.yml", "chart_ref: oci://"+p.Parent+"/web\n")
	rewritten.WantText("site.yml", `chart_version: "{{ web_version }}"`)
	rewritten.WantText("site.yml", "repo_state: absent")
	rewritten.WantText("site.yml", "plain_http: true")
}

func TestVariableThatNoFileDecidesIsAGap(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(playbook)
	result.WantImages()
	result.WantGap(record.GapSourceMissing, "no file decides the variables that name its chart")
	scantest.NewPlatform(t).Scan(playbook+"-- group_vars/all.yml --\nweb_version: 1.0.0\n").
		WantGap(record.GapChartValues, "no file decides metrics.enabled")
}

func TestValuesInAVariable(t *testing.T) {
	scantest.NewPlatform(t).Scan(`
-- roles/web/tasks/main.yml --
- helm: {name: web, chart_ref: web, chart_repo_url: "$CHARTS", chart_version: 1.0.0, values: "{{ web_values }}"}
-- roles/web/defaults/main.yml --
web_values: {metrics: {enabled: true}}
`).WantImages(scantest.Web, scantest.Metrics)
}
