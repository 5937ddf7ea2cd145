package nodeconf

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

const (
	blockStart = "# BEGIN airgap config, which writes these lines again each time.\n"
	blockEnd   = "# END airgap config. Mirrors of your own go below.\n"
)

var blockPattern = regexp.MustCompile(`(?ms)^# BEGIN airgap\b.*?^# END airgap\b[^\n]*\n?`)

// serverTable is the path of the server's settings, which stand at the top of the file.
var serverTable []string

func mirrorTable(mirror runtimes.Endpoint) []string { return []string{"host", mirror.URL} }

// hostsFile is a hosts.toml that is being changed. The first error stops the changes, and saveHostsFile returns it.
type hostsFile struct {
	folder        string // as the node names it
	folderExisted bool
	block         string            // airgap's rule, which goes first
	doc           *tomldoc.Document // the rest
	err           error
}

func (f *hostsFile) name() string { return f.folder + "/hosts.toml" }

func (p *planner) openHostsFile(configPath, host string) (*hostsFile, error) {
	file := &hostsFile{}
	file.folder, file.folderExisted = p.node.HostFolder(configPath, host)
	content, exists, err := p.node.Read(file.name())
	if err != nil {
		return nil, err
	}
	if !exists && host == p.registryHost {
		content = heading
	}
	if err := file.parse(content); err != nil {
		return nil, runtimes.FileError(
			p.node.Path(file.name()), err, "correct or remove the file; containerd skips it as it is")
	}
	if !exists {
		// Once the folder has a hosts.toml, containerd stops looking there for certificates by itself.
		file.addTLS(serverTable, p.node.FolderTrust(file.folder), false)
	}
	return file, file.err
}

// parse splits the file's text into the block and the rest.
func (f *hostsFile) parse(content string) error {
	f.block = blockPattern.FindString(content)
	// With the block as empty lines, an error has the line that it has in the file.
	emptyLines := strings.Repeat("\n", strings.Count(f.block, "\n"))
	if _, err := tomldoc.Parse(strings.Replace(content, f.block, emptyLines, 1)); err != nil {
		return err
	}
	doc, err := tomldoc.Parse(strings.Replace(content, f.block, "", 1))
	f.doc = doc
	return err
}

func (p *planner) saveHostsFile(file *hostsFile) error {
	path := p.node.Path(file.name())
	content, err := file.finish()
	if err != nil {
		return runtimes.FileError(path, err, "write the file with ordinary tables, or remove it")
	}
	doc, _ := tomldoc.Parse(content) // finish has parsed it
	if err := p.node.CheckHosts(doc); err != nil {
		// Its line would be that in the new text.
		return hint.Errorf("%s: %s", path, withoutLine(err)).
			WithFix("correct or remove the file; containerd would skip all of it, the site's rule too")
	}
	// What airgap writes repeats the headers that the operator sends to the registry and to other mirrors.
	written := file.block
	if !file.folderExisted {
		written = content
	}
	holdsLogin := strings.Contains(strings.ToLower(written), "authorization")
	p.files.put(File{Path: path, Text: content, Secret: holdsLogin})
	return nil
}

func withoutLine(err error) string {
	if located, ok := errors.AsType[*tomldoc.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

// finish returns the text of the whole file.
func (f *hostsFile) finish() (string, error) {
	// containerd 1.6 skips a file that has no host table.
	if f.block == "" && !f.doc.Has("host") {
		f.appendTable("[host]\n")
	}
	if f.err != nil {
		return "", f.err
	}
	content := f.block + f.doc.Text()
	if _, err := tomldoc.Parse(content); err != nil {
		return "", err
	}
	return content, nil
}

// hosts returns what the file says outside the block.
func (f *hostsFile) hosts() *runtimes.Hosts { return runtimes.ReadHosts(f.doc, f.folder) }

// blockServer returns the URL to which the block sends pulls, or "".
func (f *hostsFile) blockServer() string {
	block, err := tomldoc.Parse(f.block)
	if err != nil {
		return ""
	}
	return runtimes.ReadHosts(block, f.folder).Server.URL
}

// setBlock makes an endpoint the first mirror. It is the server too, so that a pull never goes upstream and a
// missing image is reported as missing.
func (f *hostsFile) setBlock(endpoint runtimes.Endpoint) {
	server := "server = " + tomldoc.Quote(endpoint.URL) + "\n" + f.formatSettings(endpoint)
	block := blockStart + server + "\n" + f.formatMirror(endpoint) + blockEnd
	newline := text.Newline(f.block + f.doc.Text())
	f.block = strings.ReplaceAll(block, "\n", newline)
}

// update takes the outcome of a change to the document.
func (f *hostsFile) update(doc *tomldoc.Document, err error) {
	if f.err != nil {
		return
	}
	if err != nil {
		f.err = err
		return
	}
	f.doc = doc
}

func (f *hostsFile) set(key []string, value any) { f.update(f.doc.With(key, value)) }

func (f *hostsFile) commentOut(key []string) { f.update(f.doc.Without(key...)) }

func (f *hostsFile) appendTable(table string) {
	content := f.doc.Text()
	if content != "" {
		table = "\n" + table
	}
	table = strings.ReplaceAll(table, "\n", text.Newline(content))
	f.update(tomldoc.Parse(content + table))
}

func (f *hostsFile) addMirror(mirror runtimes.Endpoint) {
	if !f.doc.Has(mirrorTable(mirror)...) {
		f.appendTable(f.formatMirror(mirror))
	}
}

// addTLS adds certificates to a table, and keeps those that it has.
func (f *hostsFile) addTLS(table []string, trust runtimes.Trust, skipVerify bool) {
	key := func(name string) []string { return append(slices.Clone(table), name) }
	listed := f.doc.List(key("ca")...)
	for _, ca := range trust.CAs {
		if !slices.Contains(listed, ca) && !slices.Contains(listed, f.relative(ca)) {
			listed = append(listed, f.relative(ca))
			f.set(key("ca"), oneOrList(listed))
		}
	}
	if len(trust.Clients) > 0 && !f.doc.Has(key("client")...) {
		f.set(key("client"), f.relativeClients(trust.Clients))
	}
	if skipVerify {
		f.set(key("skip_verify"), true)
	}
}

func (f *hostsFile) formatMirror(mirror runtimes.Endpoint) string {
	return "[" + tomldoc.Key(mirrorTable(mirror)...) + "]\n" + f.formatSettings(mirror)
}

func (f *hostsFile) formatSettings(endpoint runtimes.Endpoint) string {
	var out strings.Builder
	write := func(key string, value any) { out.WriteString(key + " = " + tomldoc.Format(value) + "\n") }
	if endpoint.Capabilities != nil {
		write("capabilities", endpoint.Capabilities)
	}
	if endpoint.OverridePath {
		write("override_path", true)
	}
	if len(endpoint.CAs) > 0 {
		write("ca", oneOrList(f.allRelative(endpoint.CAs)))
	}
	if len(endpoint.Clients) > 0 {
		write("client", f.relativeClients(endpoint.Clients))
	}
	if endpoint.SkipVerify {
		write("skip_verify", true)
	}
	if len(endpoint.Header) > 0 {
		out.WriteString("header = " + formatHeader(endpoint.Header) + "\n")
	}
	return out.String()
}

func formatHeader(header map[string][]string) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		fields = append(fields, tomldoc.Key(name)+" = "+tomldoc.Format(oneOrList(header[name])))
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func oneOrList(list []string) any {
	if len(list) == 1 {
		return list[0]
	}
	return list
}

// relative names a file below config_path from the hosts.toml, so that the folder works wherever it is put.
func (f *hostsFile) relative(name string) string {
	if rest, ok := strings.CutPrefix(name, f.folder+"/"); ok {
		return rest
	}
	if rest, ok := strings.CutPrefix(name, path.Dir(f.folder)+"/"); ok {
		return "../" + rest
	}
	return name
}

func (f *hostsFile) allRelative(names []string) []string {
	relative := make([]string, len(names))
	for i, name := range names {
		relative[i] = f.relative(name)
	}
	return relative
}

func (f *hostsFile) relativeClients(clients [][2]string) [][]string {
	var pairs [][]string
	for _, certAndKey := range clients {
		pairs = append(pairs, f.allRelative(certAndKey[:]))
	}
	return pairs
}
