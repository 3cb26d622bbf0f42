package kptfile

// ImportedVersionAnnotation names the release that `pkgvar import` made a package from. Its variants inherit it.
const ImportedVersionAnnotation = "config.porch.kpt.dev/imported-version"

// ImportedVersion returns the release that a package was imported from or derives from, or "" if there is none.
func (k *Kptfile) ImportedVersion() string { return k.Annotations[ImportedVersionAnnotation] }
