package script

import (
	"errors"

	"github.com/kptdev/krm-functions-catalog/functions/go/starlark/krmfn"
	"github.com/qri-io/starlib/bsoup"
	"github.com/qri-io/starlib/encoding/base64"
	"github.com/qri-io/starlib/encoding/csv"
	"github.com/qri-io/starlib/encoding/json"
	"github.com/qri-io/starlib/encoding/yaml"
	"github.com/qri-io/starlib/geo"
	"github.com/qri-io/starlib/hash"
	"github.com/qri-io/starlib/html"
	"github.com/qri-io/starlib/math"
	"github.com/qri-io/starlib/re"
	"github.com/qri-io/starlib/time"
	"github.com/qri-io/starlib/zipfile"
	"go.starlark.net/starlark"
)

type loader func() (starlark.StringDict, error)

// modules are those of the catalog's function that only compute.
var modules = map[string]loader{
	base64.ModuleName:  base64.LoadModule,
	bsoup.ModuleName:   bsoup.LoadModule,
	csv.ModuleName:     csv.LoadModule,
	geo.ModuleName:     geo.LoadModule,
	hash.ModuleName:    hash.LoadModule,
	html.ModuleName:    html.LoadModule,
	json.ModuleName:    exporting("json", json.Module),
	krmfn.ModuleName:   exporting("krmfn", krmfn.Module),
	math.ModuleName:    exporting("math", math.Module),
	re.ModuleName:      re.LoadModule,
	time.ModuleName:    exporting("time", time.Module),
	yaml.ModuleName:    yaml.LoadModule,
	zipfile.ModuleName: zipfile.LoadModule,
}

func exporting(name string, module starlark.Value) loader {
	return func() (starlark.StringDict, error) { return starlark.StringDict{name: module}, nil }
}

func load(_ *starlark.Thread, name string) (starlark.StringDict, error) {
	if module, ok := modules[name]; ok {
		return module()
	}
	// All that xlsx.star offers is to fetch a URL.
	if name == "http.star" || name == "xlsx.star" {
		return nil, errors.New("scripts have no network access")
	}
	return nil, errors.New("no such module")
}
