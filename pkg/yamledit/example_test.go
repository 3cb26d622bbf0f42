package yamledit_test

import (
	"fmt"
	"log"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// Every byte outside the value stays.
func ExampleEdit() {
	text, err := yamledit.Edit("data:\n    size:   small  # per site\n", func(f *yamledit.File) error {
		return f.Set(0, []string{"data", "size"}, yamledit.String("large"))
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// data:
	//     size:   large  # per site
}
