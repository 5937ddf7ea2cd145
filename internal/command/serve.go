package command

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

type serveFlags struct {
	opts      mirror.ServeOptions
	logFile   string
	names     mappingFlags
	trust     openFlags
	rehearsal rehearsalFlags
}

func serveCommand(t *terminal) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve FILE...",
		Short: "Be a read-only registry, straight from bundles",
		Long: `Serve one or more bundles as a read-only registry.
A delta applies after its base. Of other bundles, give the oldest first.

Nothing is unpacked, and images have the names that load would give them. It
listens on loopback unless --listen says otherwise, and logs each request with
the reason for any that it could not meet. Carried downloads are at
/files/HOST/PATH, and the charts are a Helm repository at /charts.

For a rehearsal on the connected side, --record lists the images that clients
ask for and the bundles lack, as an input for the next bundle. --pull-through
fetches them, so that the install goes on. It uses your logins only if it
listens on loopback or has --htpasswd.`,
		Example: `  airgap serve site.tar
  airgap serve site.tar update.tar --listen :5000 \
    --registry reg.site:5000/k8s --tls-dir /var/lib/airgap/tls
  airgap serve site.tar --record missed.txt --pull-through 'ghcr.io/*'`,
		PreRunE: refuseEmptyProtection,
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.opts.Listen, "listen", "127.0.0.1:5000", "`ADDR` to listen on")
	flags.StringVar(&f.opts.CertFile, "tls-cert", "", "serve TLS with the certificate in `FILE`")
	flags.StringVar(&f.opts.KeyFile, "tls-key", "", "`FILE` with the key of --tls-cert")
	flags.StringVar(&f.opts.CADir, "tls-dir", "", "serve TLS with a CA that is made and kept in `DIR`")
	flags.StringArrayVar(&f.opts.Names, "tls-name", nil, "a further `NAME` or address for that certificate")
	flags.StringVar(&f.opts.Htpasswd, "htpasswd", "", "ask for a login from this bcrypt `FILE`")
	flags.StringVar(&f.logFile, "access-log", "", "log requests to `FILE`, and only misses to stderr")
	f.names.add(cmd, "the name `R` that nodes use, with any prefix")
	f.trust.add(cmd)
	f.rehearsal.add(cmd)
	return cmd
}

// refuseEmptyProtection keeps a variable that is not set from starting a server with no login, TLS or record.
func refuseEmptyProtection(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"htpasswd", "tls-dir", "tls-cert", "tls-key", "record"} {
		flag := cmd.Flags().Lookup(name)
		if flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return usagef("--%s is empty", name).WithFix("give it a path, or leave the flag out to serve without it")
		}
	}
	return nil
}

func (f *serveFlags) run(ctx context.Context, t *terminal, args []string) error {
	opts, err := f.options()
	if err != nil {
		return err
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}
	if err := f.checkOutputs(bundles); err != nil {
		return err
	}
	opts.Rehearsal, err = f.rehearsal.options(t)
	if err != nil {
		return err
	}
	log, err := openAccessLog(t, f.logFile)
	if err != nil {
		return err
	}
	opts.OnRequest = log.record
	opts.OnWarn = func(message string) { t.alertf("%s", message) }
	opts.OnReady = func(ready mirror.Serving) { f.printReady(t, ready) }
	return mirror.Serve(ctx, bundles, opts)
}

func (f *serveFlags) options() (mirror.ServeOptions, error) {
	opts := f.opts
	opts.Distrust = f.trust.demandsSignature()
	var err error
	opts.Listen, err = listenAddress(opts.Listen)
	if err != nil {
		return opts, err
	}
	if err := checkServeTLS(opts); err != nil {
		return opts, err
	}
	if f.names.registry == "" {
		f.names.registry = registryAt(opts.Listen)
	}
	opts.Mapping, err = f.names.required()
	return opts, err
}

// checkOutputs keeps the log and the record from being added to a file that the server reads, or to each other.
func (f *serveFlags) checkOutputs(bundles []*mirror.Bundle) error {
	inputs := append([]string{f.opts.Htpasswd, f.opts.CertFile, f.opts.KeyFile}, f.trust.otherInputs(nil)...)
	upstream := f.rehearsal.upstream
	inputs = slices.Concat(inputs, upstream.AuthFiles, upstream.CAFiles, []string{upstream.CertFile, upstream.KeyFile})
	for _, bundle := range bundles {
		inputs = append(inputs, bundle.Files()...)
	}
	isLog := func(input string) bool { return safefile.Same(input, f.logFile) }
	if slices.ContainsFunc(inputs, isLog) {
		return usagef("%s is an input, and the log would spoil it", f.logFile).WithFix("give --access-log another name")
	}
	record := f.rehearsal.record
	isRecord := func(other string) bool { return safefile.Same(other, record) }
	if isLog(record) || slices.ContainsFunc(inputs, isRecord) {
		return usagef("%s is in other use, and the record would spoil it", record).WithFix("give --record another name")
	}
	return nil
}

// listenAddress takes a bare port for one on loopback.
func listenAddress(address string) (string, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	if !hasPortNumber(address) {
		return "", usagef("--listen is not [HOST]:PORT").
			WithFix("write 127.0.0.1:5000 for this host alone, or :5000 for every address")
	}
	return address, nil
}

func hasPortNumber(address string) bool {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return false
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return err == nil
}

func checkServeTLS(opts mirror.ServeOptions) error {
	hasCert := opts.CertFile != ""
	hasKey := opts.KeyFile != ""
	hasCADir := opts.CADir != ""
	switch {
	case hasCert != hasKey:
		return usagef("--tls-cert and --tls-key go together")
	case hasCert && hasCADir:
		return usagef("give either --tls-cert or --tls-dir")
	case opts.Names != nil && !hasCADir:
		return usagef("--tls-name needs --tls-dir")
	}
	return nil
}

// registryAt returns the default for --registry. An address such as :5000 names no host, and gets a stand-in.
func registryAt(address string) string {
	if _, err := ref.NewMapping(address, ""); err != nil {
		return "localhost:0"
	}
	return address
}

func (f *serveFlags) printReady(t *terminal, ready mirror.Serving) {
	t.serving.Store(true)
	t.result(ready)
	for _, image := range ready.Absent {
		t.warnf("%s is not in the bundles: %s", image.Ref, image.Reason)
	}
	if f.opts.Htpasswd != "" && strings.HasPrefix(ready.URL, "http:") {
		t.warn(hint.Errorf("passwords will cross the network in the clear").WithFix("add --tls-dir or --tls-cert"))
	}
	if ready.Anonymous {
		t.notef("note: --pull-through uses none of your logins, since anyone may ask this server; " +
			"for private images add --htpasswd, or listen on loopback")
	}
	if ready.CAFile != "" {
		t.notef("nodes must trust %s: give it to 'airgap config' as --ca-file", ready.CAFile)
	}
	t.notef("serving %s in %s at %s",
		units.Count(ready.Images, "image"), units.Count(ready.Repositories, "repository"), ready.URL)
}
