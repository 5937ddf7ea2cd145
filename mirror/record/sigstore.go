package record

import "slices"

// signedSince gives the minor version of OpenShift 4 from which a cluster's own image policy covers a repository.
var signedSince = map[string]int{
	"quay.io/openshift-release-dev/ocp-release":      21,
	"quay.io/openshift-release-dev/ocp-v4.0-art-dev": 22,
	"quay.io/openshift-release-dev/ocp-v5.0-art-dev": 22,
}

// SignedFor returns the release whose nodes refuse the image unless cosign's .sig tag is beside it, or "".
func (n Need) SignedFor() string {
	since, isCovered := signedSince[n.Ref.Repository()]
	for _, role := range n.Roles {
		isPart := role.Kind == RoleRelease || role.Kind == RoleMember
		if isCovered && isPart && !(Release{Version: role.Release}).Before(4, since) {
			return role.Release
		}
	}
	return ""
}

// HasSignatureTag reports whether the image has a signature in the only form that CRI-O reads.
func (i Image) HasSignatureTag() bool {
	return slices.ContainsFunc(i.Attachments, func(a Attachment) bool {
		return a.Subject == i.Digest && a.Tag != "" && a.Kind() == KindSignature
	})
}
