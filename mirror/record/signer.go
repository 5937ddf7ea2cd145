package record

// Signer is whoever has signed an image or a chart at its source. It has a Key, or else an Identity and an Issuer.
type Signer struct {
	Key      string `json:"key,omitempty"` // the SHA-256 of the public key's DER form
	Identity string `json:"identity,omitempty"`
	Issuer   string `json:"issuer,omitempty"`
}

// String names the signer in a sentence.
func (s Signer) String() string {
	if s.Key != "" {
		return "the key " + s.Key
	}
	return s.Identity + " (" + s.Issuer + ")"
}
