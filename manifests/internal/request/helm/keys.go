package helm

import (
	"maps"
	"text/template"
)

// withoutKeys returns some functions, and with them forms of Helm's that make no keys and no hashes. One key takes
// longer than the rest of a rendering, and changes no image.
func withoutKeys(more template.FuncMap) template.FuncMap {
	const secret = "not-generated"
	type certificate struct{ Cert, Key string }
	makeCertificate := func(...any) certificate { return certificate{secret, secret} }

	funcs := template.FuncMap{"buildCustomCert": makeCertificate}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		funcs[name] = makeCertificate
		funcs[name+"WithKey"] = makeCertificate
	}
	for _, name := range []string{"genPrivateKey", "htpasswd", "bcrypt", "derivePassword"} {
		funcs[name] = func(...any) string { return secret }
	}
	maps.Copy(funcs, more)
	return funcs
}
