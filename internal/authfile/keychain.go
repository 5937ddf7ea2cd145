package authfile

import (
	"context"
	"errors"
	"io/fs"

	"github.com/google/go-containerregistry/pkg/authn"
)

// Login is an account at a registry. The zero Login is no account.
type Login struct {
	Config authn.AuthConfig
	// From names the file or the helper that has it, for messages.
	From string
}

// Empty reports whether the login has nothing to log in with.
func (l Login) Empty() bool { return l.Config == authn.AuthConfig{} }

// Authorization makes a Login an authn.Authenticator.
func (l Login) Authorization() (*authn.AuthConfig, error) { return &l.Config, nil }

// Keychain finds logins in a list of files. It is safe for concurrent use.
type Keychain struct {
	files   []*loginFile
	helpers helpers
	// unread is the failure of the first optional file that is there and is broken.
	unread error
}

// Load reads the files to search, in order. Each required file must be readable. An optional file that is broken
// is reported only when Find comes up empty.
func Load(required, optional []string) (*Keychain, error) {
	k := &Keychain{}
	for _, path := range required {
		file, err := readLoginFile(path)
		if err != nil {
			return nil, err
		}
		k.files = append(k.files, file)
	}
	for _, path := range optional {
		k.addOptional(readLoginFile(path))
	}
	return k, nil
}

// addOptional takes the outcome of reading a file.
func (k *Keychain) addOptional(file *loginFile, err error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return
	}
	if err != nil {
		if k.unread == nil {
			k.unread = err
		}
		return
	}
	k.files = append(k.files, file)
}

// Find returns the login from the first file that has one for a repository. If none has, the login is empty, and
// the error tells of any place that might have had one and could not be read. That matters only if the registry
// then wants a login.
func (k *Keychain) Find(ctx context.Context, host, path string) (Login, error) {
	problem := k.unread
	report := func(err error) { problem = err }

	var keychains []authn.Keychain
	for _, file := range k.files {
		keychains = append(keychains, fileKeychain{file: file, helpers: &k.helpers, report: report})
	}
	found, err := authn.Resolve(ctx, authn.NewMultiKeychain(keychains...), repository{host: host, path: path})
	if err != nil {
		return Login{}, err
	}
	if login, ok := found.(Login); ok {
		return login, nil
	}
	return Login{}, problem
}

// repository is the authn.Resource that a login is wanted for.
type repository struct{ host, path string }

func (r repository) RegistryStr() string { return r.host }
func (r repository) String() string      { return r.host + "/" + r.path }

// fileKeychain is one file as an authn.Keychain.
type fileKeychain struct {
	file    *loginFile
	helpers *helpers
	// report is told of failures. To return one would keep the later files from being searched.
	report func(error)
}

func (k fileKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	return k.ResolveContext(context.Background(), target)
}

func (k fileKeychain) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	for _, place := range k.file.places(target) {
		login, err := k.read(ctx, place, target.RegistryStr())
		if err != nil {
			k.report(err)
		} else if !login.Empty() {
			return login, nil
		}
	}
	return authn.Anonymous, nil
}

func (k fileKeychain) read(ctx context.Context, from place, host string) (Login, error) {
	if from.scope != "" {
		return k.file.login(from.scope)
	}
	return k.helpers.login(ctx, from.helper, host)
}
