package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/mirror"
)

// registryFlags say how to reach registries. A command may change the options before it asks for the client.
type registryFlags struct{ mirror.ClientOptions }

// add defines the flags of a command that may fetch from the images' sources.
func (f *registryFlags) add(cmd *cobra.Command) {
	f.addSite(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.SourceMirrors, "source-mirror", nil, "fetch a host's images elsewhere: `HOST=R` or '*=R'")
}

// addSite defines the flags of a command that talks only to the site's registry.
func (f *registryFlags) addSite(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.AuthFiles, "authfile", nil, "`FILE` of registry logins, such as a pull secret")
	flags.StringArrayVar(&f.CAFiles, "ca-file", nil, "`FILE` of CA certificates to trust as well")
	flags.StringVar(&f.CertFile, "client-cert", "", "`FILE` with a TLS client certificate")
	flags.StringVar(&f.KeyFile, "client-key", "", "`FILE` with the key of --client-cert")
	flags.BoolVar(&f.Insecure, "insecure", false, "accept any TLS certificate")
	flags.BoolVar(&f.PlainHTTP, "plain-http", false, "allow registries that have no TLS")
	flags.IntVar(&f.Jobs, "jobs", mirror.DefaultJobs, "`N` requests at a time to each registry")
	flags.DurationVar(&f.Patience, "retry-for", 0, "retry a failing registry for this `TIME`")
	flags.DurationVar(&f.Stall, "stall-timeout", 0, "drop a connection silent for this `TIME`")
}

// client returns the client for the whole run. It contacts nothing.
func (f *registryFlags) client(t *terminal) (*mirror.Client, error) {
	switch {
	case f.Jobs < 1:
		return nil, usagef("--jobs must be 1 or more")
	case f.Patience < 0 || f.Stall < 0:
		return nil, usagef("--retry-for and --stall-timeout cannot be negative")
	case f.KeyFile != "" && f.CertFile == "":
		return nil, usagef("--client-key needs --client-cert")
	}
	f.OnWait = func(message string) { t.notef("%s", message) }
	kept := cache.Default()
	kept.Prune()
	f.CacheDir = string(kept)
	client, err := mirror.NewClient(f.ClientOptions)
	return client, invalidOptionsAsUsage(err)
}
