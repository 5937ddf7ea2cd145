package redact

import (
	"strings"
	"testing"
)

func check(t *testing.T, redact func(string) string, changed map[string]string, kept ...string) {
	t.Helper()
	for _, text := range kept {
		changed[text] = text
	}
	for text, want := range changed {
		if got := redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
		if again := redact(want); again != want {
			t.Errorf("%q became %q the second time", want, again)
		}
	}
}

func TestURL(t *testing.T) {
	check(t, URL, map[string]string{
		"https://me:secret@files.example:8443/a.tgz?sig=x#key": "https://files.example:8443/a.tgz",
		"https://me:50%secret@files.example/a.tgz":             "https://files.example/a.tgz",
	}, "https://files.example/a.tgz")
}

func TestAddress(t *testing.T) {
	check(t, Address, map[string]string{
		"https://me:secret@charts.example/a%2Fb/web@1.0?sig=x": "https://charts.example/a%2Fb/web@1.0",
		"https://charts.example/web.tgz#token=x":               "https://charts.example/web.tgz",
		"oci://me:secret@registry.example/web:1.0":             "oci://registry.example/web:1.0",
		"http://me:se/cret@127.0.0.1:80/web@1.0.0":             "http://127.0.0.1:80/web@1.0.0",
		"http://me:12/cret@charts.example/web":                 "http://charts.example/web",
		"http://me:s@e/c#r?e t@charts.example/web":             "http://charts.example/web",
		"http://me:se/cret@charts":                             "http://charts",
		"https://me@corp.example:secret@charts/web":            "https://charts/web",
		"git::https://token@git.example/a.git//b?ref=v1":       "git::https://git.example/a.git//b",
		"git.example/team/base?token=x":                        "git.example/team/base",
		"me:secret@registry:5000/app:1@sha256:12":              "registry:5000/app:1@sha256:12",
	},
		"oci://registry.example/charts/web:1.0", "oci://registry:5000/web@sha256:12", "http://[::1]:80/web@1.0",
		"stable/web@>=1.0", "./my charts/100%#1", "nginx:1.27@sha256:12", "git@git.example:team/base.git",
		"https://git.example:8443/base@v1.final/app", `C:\charts\web@1.0`,
	)
}

func TestParseURL(t *testing.T) {
	for _, address := range []string{
		"http://me:secret/9@charts.example/web", "http://me:12/secret@charts.example/web",
		"http://me:%secret@charts.example", "http://me:secret@charts.example:port",
	} {
		if _, err := ParseURL(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("ParseURL(%q) gives the error %v", address, err)
		}
	}
	parsed, err := ParseURL("https://me:se%2Fcret@charts.example/web@1.0")
	if err != nil || parsed.User.String() != "me:se%2Fcret" {
		t.Errorf("a valid URL gives %v, %v", parsed, err)
	}
}

func TestMessage(t *testing.T) {
	check(t, Message, map[string]string{
		`Get "http://me:secret@a/b?sig=x&ref=v1": EOF`:        `Get "http://(hidden)@a/b?sig=(hidden)&ref=v1": EOF`,
		`--source-mirror "*=me:secret@127.0.0.1:80" is wrong`: `--source-mirror "*=(hidden)@127.0.0.1:80" is wrong`,
		"http://me:one@a.example,http://me:two@b.example":     "http://(hidden)@a.example,http://(hidden)@b.example",
		"cannot get https://a.example/b?token=x: EOF":         "cannot get https://a.example/b?token=(hidden): EOF",
	},
		"pod.yaml:6: registry:5000/app:1@sha256:12 needs a token: none is given", "write containerd@1.7",
		"ssh://git@git.example/base?ref=v1", "expected [HOST/]PATH[:TAG]@sha256: and 64 digits",
	)
}

func TestText(t *testing.T) {
	check(t, Text, map[string]string{
		"  password: two words":                       "  password: (hidden)",
		`+  identitytoken = "x"`:                      "+  identitytoken = (hidden)",
		`{"auth":"eA==","email":"me"}`:                `{"auth":(hidden),"email":"me"}`,
		`msg="{\"password\":\"x\"}"`:                  `msg="{\"password\":(hidden)}"`,
		"DB_PASS=x helm --set db.password='a b' web":  "DB_PASS=(hidden) helm --set db.password=(hidden) web",
		"skopeo copy --src-creds me:x a b":            "skopeo copy --src-creds (hidden) a b",
		"- --client-secret\n- x":                      "- --client-secret\n- (hidden)",
		"docker login -u me -p x a.example":           "docker login -u me -p (hidden) a.example",
		"curl -u me:x -H 'Authorization: Basic eA=='": "curl -u me:(hidden) -H 'Authorization: Basic (hidden)'",
		"- name: API_KEY\n  value: x":                 "- name: API_KEY\n  value: (hidden)",
		"{name: DB_PASSWORD, value: x}":               "{name: DB_PASSWORD, value: (hidden)}",
		"dsn: root:x@tcp(db:3306)/app":                "dsn: (hidden)@tcp(db:3306)/app",
		"sqlplus scott/x@db:1521/app":                 "sqlplus scott/(hidden)@db:1521/app",
		"mysql -uroot -px app":                        "mysql -uroot -p(hidden) app",
		"login {Username:me Password:x}: 401":         "login {Username:me Password:(hidden)}: 401",
		"dsn: postgres://app:x@db/app":                "dsn: postgres://(hidden)@db/app",
	},
		"failed to fetch anonymous token: x509: unknown authority", "secretName: tls", "- key: zone",
		"automountServiceAccountToken: false", "secret:\n  name: tls", "--password-stdin a.example", "bypass: all",
		"docker run -u 1000:1000 -p 80:80 nginx", "--token=$(TOKEN)",
	)
}
