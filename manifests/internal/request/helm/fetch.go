package helm

import (
	"context"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func loadRemote(ctx context.Context, env *source.Env, address, version string) (*loadedChart, error) {
	fetched, err := env.Fetcher.Chart(ctx, fetch.ChartAddress{Name: address, Version: version})
	if err != nil {
		return nil, hint.Wrap(err).
			WithDefaultFix("a chart is oci://HOST/PATH:VERSION, REPO_URL/NAME@VERSION, or the URL of a .tgz; " +
				"download any other input first")
	}
	shown := redact.Address(address)
	loaded, err := loadArchive(source.Input{Path: shown, Name: shown, Given: true}, fetched.Archive)
	if err != nil {
		return nil, err
	}
	loaded.fetched = fetched
	loaded.output = source.Alone(loaded.ownValuesName())
	return loaded, nil
}
