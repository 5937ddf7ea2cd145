package helmfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// unreadFields change what a release installs in ways that airgap does not follow.
var unreadFields = strings.Fields(`secrets jsonPatches strategicMergePatches transformers postRenderer dependencies`)

// values returns a release's, the weakest first.
func (r *release) values(ctx context.Context) []helm.Values {
	for _, key := range unreadFields {
		if !r.field(key).Empty() {
			install.UnknownValues(r.installer, fmt.Errorf("airgap does not read its %s", key), r.out)
		}
	}
	var values []helm.Values
	for _, item := range r.list("valuesTemplate") {
		values = append(values, r.valuesItem(ctx, item, r.filled(ctx, item.String()))...)
	}
	for _, item := range r.list("values") {
		values = append(values, r.valuesItem(ctx, item, item.String())...)
	}
	values = append(values, r.home())
	for _, item := range slices.Concat(r.list("setTemplate"), r.list("set")) {
		values = append(values, r.setting(ctx, item, helm.Set))
	}
	for _, item := range r.list("setString") {
		values = append(values, r.setting(ctx, item, helm.SetString))
	}
	return values
}

// valuesItem takes a map, whose text is given, or the name of a file.
func (r *release) valuesItem(ctx context.Context, item node, text string) []helm.Values {
	if !item.Is(yamldoc.Scalar) {
		return []helm.Values{helm.Inline(item.file, item.Node).Evaluated(text).Shared()}
	}
	files, err := r.read(r.filled(ctx, item.Value))
	var values []helm.Values
	for _, file := range files {
		text, failure := r.textOf(ctx, file, r.data)
		if failure == nil {
			values = append(values, helm.File(file).Evaluated(text))
		}
		err = cmp.Or(err, failure)
	}
	if err != nil && !r.mayBeAbsent(r.field("missingFileHandler"), err) {
		install.UnknownValues(r.installer, err, r.out)
	}
	return values
}

// home is where a rewrite adds values: in a further item of the release's own list.
func (r *release) home() helm.Values { return helm.NewItem(r.own.file, r.own.Node, "values") }

type setter func(file *source.File, key string, value *yamldoc.Node) helm.Values

func (r *release) setting(ctx context.Context, item node, set setter) helm.Values {
	name := r.filled(ctx, item.Text("name"))
	value := item.Get("value")
	switch {
	case item.Get("values") != nil:
		return set(item.file, name, nil).Evaluated("{" + strings.Join(item.Get("values").Texts(), ",") + "}")
	case value == nil || strings.HasPrefix(value.Value, "ref+"):
		return helm.StandIn(name) // the content of a file, or of a store of secrets
	case strings.Contains(value.Value, "{{"):
		return set(item.file, name, value).Evaluated(r.filled(ctx, value.Value))
	default:
		return set(item.file, name, value)
	}
}
