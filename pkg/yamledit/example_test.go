package yamledit_test

import (
	"fmt"
	"log"

	"github.com/pkgvar/pkgvar/pkg/yamledit"
)

// Every byte outside the value stays.
func ExampleSet() {
	text, err := yamledit.Set("data:\n    size:   small  # per site\n", 0, []string{"data", "size"}, yamledit.String("large"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// data:
	//     size:   large  # per site
}
