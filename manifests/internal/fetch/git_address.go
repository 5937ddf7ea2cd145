package fetch

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// gitAddress is the address of a repository on another host.
type gitAddress struct {
	written string // as git is given it
	shown   string // with no password or token
	host    string // in lower case, with a port only if it is a web server's own
	path    string // with no slash at either end, and no .git
}

var (
	scpLike   = regexp.MustCompile(`^(?:\w[\w.+-]*@)?(\w[\w.-]+):([^:\s-][^:\s]*)?$`)
	plainHost = regexp.MustCompile(`^[\w\[][\w.:\[\]-]*$`)
	gitScheme = regexp.MustCompile(`^(?:https?|ssh|git)$`)

	errGitAddress = errors.New("only https, http, ssh and git addresses are read")
)

// parseGitAddress takes only what leads to another host, since git runs programs for some other addresses.
func parseGitAddress(address string) (gitAddress, error) {
	if parts := scpLike.FindStringSubmatch(address); parts != nil && !strings.Contains(address, "://") {
		return gitAddress{address, address, strings.ToLower(parts[1]), repositoryPath(parts[2])}, nil
	}
	location, err := redact.ParseURL(address)
	if err != nil {
		return gitAddress{}, err
	}
	if !gitScheme.MatchString(location.Scheme) || !plainHost.MatchString(location.Host) {
		return gitAddress{}, errGitAddress
	}
	parsed := gitAddress{written: address, shown: redact.URL(address), path: repositoryPath(location.Path)}
	parsed.host = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(location.Host), ":443"), ":80")
	if location.Scheme == "ssh" {
		parsed.host = strings.TrimSuffix(strings.ToLower(location.Host), ":"+location.Port())
		if user := location.User.Username(); user != "" {
			parsed.shown = strings.Replace(parsed.shown, "://", "://"+url.User(user).String()+"@", 1)
		}
	}
	return parsed, nil
}

func repositoryPath(written string) string {
	return strings.Trim(strings.TrimSuffix(path.Clean("/"+written), ".git"), "/")
}

// identity is the same for each spelling of one repository.
func (a gitAddress) identity() string { return a.host + "/" + strings.ToLower(a.path) }

// bundleName returns the name of the repository's Git bundle among the carried files.
func (a gitAddress) bundleName() string {
	return "git/" + ref.HostPath(a.host) + strings.TrimSuffix(plainPath(a.path), "/") + ".bundle"
}

var notInFlatName = regexp.MustCompile(`[^a-z0-9._]+`)

// flatName returns the repository's name on the site's server.
func (a gitAddress) flatName() string {
	return notInFlatName.ReplaceAllString(ref.HostPath(a.host)+"/"+strings.ToLower(a.path), "-")
}

func (a gitAddress) isUnder(server string) bool {
	parent, err := parseGitAddress(server)
	return err == nil && strings.HasPrefix(a.identity(), strings.TrimSuffix(parent.identity(), "/")+"/")
}

// GitTarget returns a repository's address on the site's server: SERVER/HOST-PATH.git, with dashes for slashes,
// since most servers allow only OWNER/NAME. An address that is there already, or is not valid, stays.
func GitTarget(server, address string) string {
	parsed, err := parseGitAddress(address)
	if err != nil || parsed.isUnder(server) {
		return address
	}
	if !strings.HasSuffix(server, ":") {
		server = strings.TrimRight(server, "/") + "/"
	}
	return server + parsed.flatName() + ".git"
}

// CheckGitServer returns an error for an address that repositories cannot be put under.
func CheckGitServer(server string) error {
	_, err := parseGitAddress(server)
	return err
}

func (a gitAddress) isSSH() bool { return !IsWebAddress(a.written) }

// portless is identity without the port.
func (a gitAddress) portless() string {
	return (&url.URL{Host: a.host}).Hostname() + "/" + strings.ToLower(a.path)
}
