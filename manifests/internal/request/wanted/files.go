package wanted

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Download has the file at a URL carried as HOST/PATH, which is where 'wget -x' would put it. sha256 may be "".
func Download(address, sha256 string, at record.Origin, out *source.Found) {
	location, err := redact.ParseURL(address)
	if err != nil {
		out.Errorf("%s: %w", at, err).WithFix("correct the address")
		return
	}
	name := ref.HostPath(location.Host) + path.Clean("/"+location.Path)
	if location.Path == "" || strings.HasSuffix(location.Path, "/") {
		name = path.Join(name, "index.html")
	}
	out.Attachments = append(out.Attachments, source.Attachment{Source: address, Name: name, SHA256: sha256})
}

// Carry has a file carried, which is at a URL or at a path from the list's folder.
func (l List) Carry(address, sha256 string, entry *yamldoc.Node) {
	if l.IsPlaceholder(address, entry) {
		return
	}
	if fetch.IsWebAddress(address) {
		Download(address, sha256, l.At(entry), l.Out)
		return
	}
	in, err := l.Find(address)
	if err == nil && l.Env.Withheld(in.Path) != "" {
		err = fmt.Errorf("%s %s", address, l.Env.Withheld(in.Path))
	}
	if err != nil {
		l.Out.Gapf(record.GapSourceMissing, l.At(entry), "a file is not carried: %s", err).
			WithFix("carry it with --file, and accept this gap")
		return
	}
	attachment := source.Attachment{Source: in.Path, Name: l.Tree().NameOf(in), SHA256: sha256}
	l.Out.Attachments = append(l.Out.Attachments, attachment)
}

// Tree returns the user's files around the list. No path in the list leads out of them.
func (l List) Tree() install.Tree { return install.Around(l.Env, l.File.Input) }

// Find returns the file or folder at a path from the list's folder.
func (l List) Find(name string) (source.Input, error) {
	target := filepath.FromSlash(name)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(l.File.Path), target)
	}
	in, isWithin := l.Tree().At(target)
	switch {
	case !isWithin:
		return in, fmt.Errorf("%s is outside the list's own folders", name)
	case !source.Exists(in.Path):
		return in, fmt.Errorf("%s does not exist", name)
	}
	return in, nil
}
