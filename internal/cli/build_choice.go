package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pkgvar/pkgvar/internal/cli/fleet"
)

// choiceFlags choose among the variants of the input.
type choiceFlags struct {
	wave     int
	selector string
	variants []string
	set      *string
}

func (f *choiceFlags) addTo(cmd *cobra.Command) {
	// Wave 0 must not stand for every wave, or a script that counts from 0 would ship the whole fleet.
	cmd.Flags().Func("wave", "only the variants in wave `N` of their set's rollout, counted from 1", func(text string) (err error) {
		if f.wave, err = strconv.Atoi(text); err != nil || f.wave < 1 {
			return errors.New("must be a number from 1")
		}
		return nil
	})
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "only the variants whose labels, spec.labels or target's labels match this `SELECTOR`")
	cmd.Flags().Func("set", "only the variants of the set with this `NAME`; in folders, \"\" chooses those of no set", func(name string) error {
		if f.set != nil {
			return errors.New("give one set")
		}
		f.set = &name
		return nil
	})
	cmd.Flags().StringArrayVar(&f.variants, "variant", nil, "only the variant with this `NAME`; repeatable")
}

func (f *choiceFlags) parse() (fleet.Choice, error) {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return fleet.Choice{}, fmt.Errorf("--selector: %w", err)
	}
	return fleet.Choice{Wave: f.wave, Variants: f.variants, Set: f.set, Labels: selector}, nil
}
