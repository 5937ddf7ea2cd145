package ansible

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

const testVariables = `
host: reg.site
full: "{{ host }}:5000"
empty: ""
sites: {edge: [a, "{{ host }}"]}
indirect: "{{ sites }}"
secret: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  3132
`

func render(t *testing.T, template string) (string, error) {
	t.Helper()
	roots, err := yamldoc.Parse(testVariables)
	if err != nil {
		t.Fatal(err)
	}
	return Render(yamldoc.Raw(template), func(name string) *yamldoc.Node { return roots[0].Get(name) })
}

func TestRender(t *testing.T) {
	for template, want := range map[string]string{
		"{{full}}/x-${component}:${version}":               "reg.site:5000/x-${component}:${version}",
		"{{ (host ~ '/A') | lower + '}}' }}":               "reg.site/a}}",
		"{{ sites.edge[1] }} {{ sites['edge'].0 }}":        "reg.site a",
		"{{ absent.key | default(host) }}":                 "reg.site",
		"{{ empty | d('x') }},{{ empty | d('x', true) }}":  ",x",
		"{{ host | default(absent) }}":                     "reg.site",
		"{{ 'Yes' | bool }} {{ 'y' | bool }}":              "True False",
		`{{ host | regex_replace('^(\w+)\..*', '\1$1') }}`: "reg$1",
		"{% raw %}{{ host }}{% endraw %}":                  "{{ host }}",
	} {
		if got, err := render(t, template); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %s", template, got, err, want)
		}
	}
}

func TestRenderRefuses(t *testing.T) {
	tooDeep := "{{ " + strings.Repeat("(", 5*maxSteps)
	tooLong := "{{ host" + strings.Repeat("|replace('', host)", 20) + " }}"
	for template, want := range map[string]string{
		"{{ absent }}":                          "absent is not defined",
		"{{ indirect.edge | default('x') }}":    "more of Jinja",
		"{{ 'a' if host else 'b' }}":            "more of Jinja",
		"{% if host %}a{% endif %}":             "more of Jinja",
		"{{ host.split('.')[0] }}":              "more of Jinja",
		"{{ host":                               "more of Jinja",
		"{{ host | b64encode | default('x') }}": `filter "b64encode"`,
		"{{ secret | default('x') }}":           "encrypted",
		tooDeep:                                 "more of Jinja",
		tooLong:                                 "longer than the limit",
	} {
		if got, err := render(t, template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gives %q, %v; want %s", template, got, err, want)
		}
	}
}
