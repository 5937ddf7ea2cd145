package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

const withPassword = `
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- shop/values.yaml --
db: {password: Sw0rdfish, url: "postgres://app:Sw0rdfish2@db.invalid/app {{ nope }}"}
-- broken.yaml --
password: *Sw0rdfish
-- shop/templates/x.yaml --
`

func TestNoPasswordIsInAnErrorOrAGap(t *testing.T) {
	for name, c := range map[string]struct {
		template string
		options  manifests.Options
	}{
		"a chart's own message":  {template: `{{ fail (print "too short: " .Values.db.password) }}`},
		"a table":                {template: `{{ fail (print .Values.db) }}`},
		"the text of tpl":        {template: `{{ tpl .Values.db.url . }}`},
		"a value that is set":    {`{{ fail .Values.token }}`, manifests.Options{Set: []string{"token=Sw0rdfish3"}}},
		"a comma in --set":       {options: manifests.Options{Set: []string{"password=a,Sw0rdfish"}}},
		"values that are broken": {options: manifests.Options{Values: []string{"broken.yaml"}}},
		"an address":             {options: manifests.Options{Charts: []string{"oci://me:Sw0rdfish@reg.invalid/shop"}}},
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, withPassword+c.template)
			c.options.Paths = []string{"."}
			c.options.Skip = []string{"broken.yaml"}
			result, err := manifests.Scan(t.Context(), c.options)
			if err == nil && len(result.Gaps) == 0 {
				t.Fatal("got neither an error nor a gap")
			}
			if said := fmt.Sprint(hint.Text(err), result.Gaps); strings.Contains(said, "Sw0rdfish") {
				t.Errorf("got %s", said)
			}
		})
	}
}
