package listen

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/crypto/bcrypt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

const htpasswdFix = "write it with 'htpasswd -B'"

// Passwords are the logins in an htpasswd file. They are safe for concurrent use.
type Passwords struct {
	hashes map[string][]byte
	// decoy is checked for an unknown user, who then takes as long to refuse as a wrong password.
	decoy []byte
	// accepted spares each request the tenth of a second that bcrypt is made to take. Its keys are loginIDs.
	accepted sync.Map
	// checking keeps wrong passwords from taking every processor, and lets 200 first pulls share one check.
	checking sync.Mutex
}

// loginID stands for a user and a password, so that the password is not kept.
type loginID [sha256.Size]byte

// ReadPasswords reads an htpasswd file. Like distribution, it takes only bcrypt.
func ReadPasswords(path string) (*Passwords, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the passwords: %w", err)
	}
	p := &Passwords{hashes: map[string][]byte{}}
	for i, line := range strings.Split(string(data), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		user, hash, _ := strings.Cut(line, ":")
		if _, err := bcrypt.Cost([]byte(hash)); err != nil {
			return nil, hint.Errorf("%s:%d: not a user and a bcrypt hash", path, i+1).WithFix(htpasswdFix)
		}
		p.hashes[user] = []byte(hash)
		p.decoy = []byte(hash)
	}
	if len(p.hashes) == 0 {
		return nil, hint.Errorf("%s has no users", path).WithFix(htpasswdFix)
	}
	return p, nil
}

// Allow reports whether a request has one of the logins.
func (p *Passwords) Allow(r *http.Request) bool {
	user, password, given := r.BasicAuth()
	if !given {
		return false
	}
	id := loginID(sha256.Sum256([]byte(user + ":" + password)))
	if p.wasAccepted(id) {
		return true
	}

	p.checking.Lock()
	defer p.checking.Unlock()
	// Another request may have had this login checked meanwhile.
	if p.wasAccepted(id) {
		return true
	}
	if !p.matches(user, password) {
		return false
	}
	p.accepted.Store(id, true)
	return true
}

func (p *Passwords) wasAccepted(id loginID) bool {
	_, ok := p.accepted.Load(id)
	return ok
}

func (p *Passwords) matches(user, password string) bool {
	hash, ok := p.hashes[user]
	if !ok {
		_ = bcrypt.CompareHashAndPassword(p.decoy, []byte(password))
		return false
	}
	return bcrypt.CompareHashAndPassword(hash, []byte(password)) == nil
}
