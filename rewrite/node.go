package rewrite

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite/internal/nodeconf"
)

// NodeOptions say how a node is to reach the site's registry.
type NodeOptions struct {
	// Runtime is crio, containerd, k3s or rke2, with "@VERSION" if that is known; or "" to detect it.
	Runtime string
	// Root is the folder that stands for the node's "/". Without one, the files are those of an empty node.
	Root    string
	Windows bool

	Mapping *ref.Mapping
	Bundles record.Set
	// PauseImage chooses among the bundled images; the zero Ref leaves the choice to the bundles' record.
	PauseImage ref.Ref

	CAFiles             []string
	PlainHTTP, Insecure bool
	// PullAuthFile is a Docker-style auth file with the login that the node is to keep.
	PullAuthFile string
}

// NodeConfig is what a node needs.
type NodeConfig struct {
	// Runtime is that of the options, but rke2 where they say k3s and the node has RKE2.
	Runtime string
	// Changes has every file that the configuration is made of, also those that are right already.
	Changes []Change
	// Pause is the pause image as the node will name it, or zero if the setting is left alone.
	Pause ref.Ref
	// Action is what the runtime needs once the changes are written: "none", "reload" or "restart".
	Action   string
	Warnings []string
}

// ConfigureNode works out the files that make a node pull the bundles' images from the site's registry,
// under their upstream names too. It writes nothing.
func ConfigureNode(ctx context.Context, options NodeOptions) (*NodeConfig, error) {
	node := runtimes.Node{Root: "/"}
	if options.Root != "" {
		node = runtimes.NewNode(options.Root)
	}
	node.Windows = options.Windows
	runtime, err := node.Identify(ctx, options.Runtime)
	if err != nil {
		return nil, err
	}
	site := nodeconf.Site{Mapping: options.Mapping, Bundles: options.Bundles, PlainHTTP: options.PlainHTTP, Insecure: options.Insecure, PauseImage: options.PauseImage}
	if site.CA, err = readCertificates(options.CAFiles); err != nil {
		return nil, err
	}
	if site.Login, err = readLogin(options.PullAuthFile, options.Mapping.Registry()); err != nil {
		return nil, err
	}
	plan, err := nodeconf.New(runtime, node, site)
	if err != nil {
		return nil, err
	}
	config := &NodeConfig{Runtime: runtime, Pause: plan.Pause, Warnings: plan.Warnings}
	action := nodeconf.None
	for _, file := range plan.Files {
		change := Change{Path: file.Path, New: []byte(file.Text)}
		if options.Root != "" {
			if change, err = nodeChange(node, file); err != nil {
				return nil, err
			}
		}
		if change.Secret = file.Secret; change.Changed() {
			action = max(action, file.Action)
		}
		config.Changes = append(config.Changes, change)
	}
	config.Action = [...]string{"none", "reload", "restart"}[action]
	return config, nil
}

func nodeChange(node runtimes.Node, file nodeconf.File) (Change, error) {
	path, err := node.Resolve(file.Path)
	if err != nil {
		return Change{}, err
	}
	change, err := Replace(path, nil)
	if err != nil {
		return Change{}, err
	}
	_, encoding, _ := text.Decode(change.Old)
	change.New = encoding.Encode(file.Text)
	return change, nil
}

// readCertificates returns the certificates in PEM files, and nothing else that they hold, such as a key.
func readCertificates(paths []string) (string, error) {
	var all []byte
	for _, path := range paths {
		s, err := runtimes.Disk{}.ReadText(path)
		if err != nil {
			return "", fmt.Errorf("cannot read the CA file %s: %w\n  hint: --ca-file takes the certificate of the authority that signed the registry's", path, safefile.Cause(err))
		}
		before := len(all)
		for block, rest := pem.Decode([]byte(s)); block != nil; block, rest = pem.Decode(rest) {
			if _, err := x509.ParseCertificate(block.Bytes); block.Type == "CERTIFICATE" && err == nil {
				all = append(all, pem.EncodeToMemory(block)...)
			}
		}
		if len(all) == before {
			return "", fmt.Errorf("%s holds no PEM certificate\n  hint: convert a binary one with: openssl x509 -inform der -in %[1]s -out ca.pem", path)
		}
	}
	return string(all), nil
}

func readLogin(path, registry string) (runtimes.Login, error) {
	if path == "" {
		return runtimes.Login{}, nil
	}
	s, err := runtimes.Disk{}.ReadText(path)
	var login runtimes.Login
	if err == nil {
		login, err = runtimes.FindLogin(s, registry)
	}
	if err == nil && login == (runtimes.Login{}) {
		err = fmt.Errorf("it has no login for %s (a credential helper does not count)", registry)
	}
	if err != nil {
		return login, fmt.Errorf("cannot use %s: %w\n  hint: make the file for an account that can only pull: skopeo login --authfile %[1]s %[3]s", path, safefile.Cause(err), registry)
	}
	return login, nil
}

var secretValue = regexp.MustCompile(`(?i)(\b(?:password|auth|identity_?token|authorization)["']?[ \t]*[=:][ \t]*)(?:[|>][-+0-9]*\r?\n(?:[ \t]{6,}.*\n?)+|[^\s].*)`)

// Redacted returns the change with the values of passwords and tokens hidden, for showing it.
func (c Change) Redacted() Change {
	hide := func(data []byte) []byte {
		if data == nil {
			return nil
		}
		return []byte(secretValue.ReplaceAllString(readable(data), `$1"(hidden)"`))
	}
	redacted := Change{Path: c.Path, Old: hide(c.Old), New: hide(c.New)}
	// Where only a secret changes, the diff can say no more than that.
	if c.Old != nil && string(redacted.Old) == string(redacted.New) && string(c.Old) != string(c.New) {
		redacted.Old, redacted.Secret = []byte{}, true
	}
	return redacted
}
