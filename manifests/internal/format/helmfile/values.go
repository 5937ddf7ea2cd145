package helmfile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// values returns a release's, the weakest first.
func (r *release) values(ctx context.Context) []helm.Values {
	var values []helm.Values
	for _, item := range r.list("valuesTemplate") {
		values = append(values, r.valuesItem(ctx, item, r.filled(ctx, item.String()))...)
	}
	values = append(values, r.home("valuesTemplate")...)
	for _, item := range r.list("values") {
		values = append(values, r.valuesItem(ctx, item, item.String())...)
	}
	values = append(values, r.home("values")...)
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
	files, err := r.read(r.field("valuesPathPrefix").Text() + r.filled(ctx, item.Value))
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

// home returns the layer in which a rewrite may add values, as a further item of one of the release's lists.
// There is none if another release has that list too, through an anchor.
func (r *release) home(key string) []helm.Values {
	own := r.own.Get(key)
	for _, other := range r.state.list("releases") {
		if other.Node == r.own.Node {
			continue
		}
		for _, definition := range (&release{state: r.state, own: other}).definitions(key) {
			if isSameList(own, definition.Get(key)) {
				return nil
			}
		}
	}
	return []helm.Values{helm.NewItem(r.own.file, r.own.Node, key)}
}

// isSameList knows that a merge gives the same node, and an alias another with the same items.
func isSameList(a, b *yamldoc.Node) bool {
	return a != nil && (a == b || len(a.Items()) > 0 && slices.Equal(a.Items(), b.Items()))
}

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
