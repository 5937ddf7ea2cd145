package command

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func serveCommand(t *terminal) *cobra.Command {
	var (
		opts    mirror.ServeOptions
		logFile string
		trust   openFlags
		names   mappingFlags
	)
	cmd := &cobra.Command{
		Use:   "serve FILE...",
		Short: "Be a read-only registry, straight from bundles",
		Long: `Serve one or more bundles, oldest first, as a read-only registry.

Nothing is unpacked, and images have the names that load would give them. It
listens on loopback unless --listen says otherwise, and logs each request with
the reason for any that it could not meet.`,
		Example: `  airgap serve site.tar
  airgap serve site.tar update.tar --listen :5000 \
    --registry reg.site:5000/k8s --tls-dir /var/lib/airgap/tls`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if opts.Listen, err = listenAddress(opts.Listen); err != nil {
				return err
			}
			switch {
			case (opts.CertFile == "") != (opts.KeyFile == ""):
				return usagef("--tls-cert and --tls-key go together")
			case opts.CertFile != "" && opts.CADir != "":
				return usagef("give either --tls-cert or --tls-dir")
			case opts.Names != nil && opts.CADir == "":
				return usagef("--tls-name needs --tls-dir")
			}
			if _, err := ref.NewMapping(opts.Listen, ""); names.registry == "" && err == nil {
				names.registry = opts.Listen
			}
			names.registry = cmp.Or(names.registry, "localhost:0")
			if opts.Mapping, err = names.required(); err != nil {
				return err
			}
			bundles, err := trust.open(t, args)
			if err != nil {
				return err
			}
			if opts.OnRequest, err = accessLog(t, logFile); err != nil {
				return err
			}
			opts.Distrust = trust.keys != nil
			opts.OnWarn = func(message string) { t.notef("%s", message) }
			opts.OnReady = func(ready mirror.Serving) { printServing(t, ready, opts) }
			return mirror.Serve(cmd.Context(), bundles, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Listen, "listen", "127.0.0.1:5000", "`ADDR` to listen on")
	flags.StringVar(&opts.CertFile, "tls-cert", "", "serve TLS with the certificate in `FILE`")
	flags.StringVar(&opts.KeyFile, "tls-key", "", "`FILE` with the key of --tls-cert")
	flags.StringVar(&opts.CADir, "tls-dir", "", "serve TLS with a CA that is made and kept in `DIR`")
	flags.StringArrayVar(&opts.Names, "tls-name", nil, "a further `NAME` or address for that certificate")
	flags.StringVar(&opts.Htpasswd, "htpasswd", "", "ask for a login from this bcrypt `FILE`")
	flags.StringVar(&logFile, "access-log", "", "log requests to `FILE`, and only misses to stderr")
	names.add(cmd, "the name `R` that nodes use, with any prefix")
	trust.add(cmd)
	return cmd
}

// listenAddress takes a bare port for one on loopback.
func listenAddress(address string) (string, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", usagef("--listen is not [HOST]:PORT\n  hint: write 127.0.0.1:5000 for this host alone, or :5000 for every address")
	}
	return address, nil
}

func printServing(t *terminal, ready mirror.Serving, opts mirror.ServeOptions) {
	t.result(ready)
	for _, a := range ready.Absent {
		t.warnf("%s is not in the bundles: %s", a.Ref, a.Reason)
	}
	if opts.Htpasswd != "" && strings.HasPrefix(ready.URL, "http:") {
		t.warnf("passwords will cross the network in the clear\n  hint: add --tls-dir or --tls-cert")
	}
	if ready.CAFile != "" {
		t.notef("nodes must trust %s: give it to 'airgap config' as --ca-file", ready.CAFile)
	}
	t.notef("serving %s in %s at %s", units.Count(ready.Images, "image"), units.Count(ready.Repositories, "repository"), ready.URL)
}

// accessLog writes one line for each request. What a client has sent is escaped or quoted.
func accessLog(t *terminal, path string) (func(mirror.Access), error) {
	var file io.Writer
	if path != "" {
		var err error
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err != nil {
			return nil, fmt.Errorf("cannot write the access log: %w", err)
		}
	}
	var complain sync.Once
	return func(a mirror.Access) {
		line := fmt.Sprintf("%s %s %s %.1000s %d %d %s", a.Time.UTC().Format(time.RFC3339), a.Client, a.Method, a.Path, a.Status, a.Bytes, a.Duration.Round(time.Millisecond))
		if a.Problem != "" {
			line += " MISS " + strconv.Quote(a.Problem)
		}
		if file == nil || a.Problem != "" {
			t.notef("%s", line)
		}
		if file != nil {
			if _, err := io.WriteString(file, printable(line)+"\n"); err != nil {
				complain.Do(func() { t.warnf("cannot write the access log: %s", err) })
			}
		}
	}, nil
}
