package builtin

import (
	"github.com/kptdev/krm-functions-catalog/functions/go/apply-setters/applysetters"
	"github.com/kptdev/krm-functions-sdk/go/fn"
)

func applySetters(list *fn.ResourceList) error {
	var setters applysetters.ApplySetters
	applysetters.Decode(list.FunctionConfig.CopyToResourceNode(), &setters)
	return filterItems(list.Items, &setters)
}
