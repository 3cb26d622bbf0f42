// Command function is a KRM function for the container tests. Its argument says what it does.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		panic(err)
	}
	switch os.Args[1] {
	case "fail":
		fmt.Printf("%sresults: [{message: no limits set, severity: error}]\n", input)
		fmt.Fprintln(os.Stderr, "see the policy")
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "report":
		interfaces, err := net.Interfaces()
		if err != nil {
			panic(err)
		}
		var names []string
		for _, found := range interfaces {
			if found.Flags&net.FlagUp != 0 {
				names = append(names, found.Name)
			}
		}
		report := fmt.Sprintf("user %d, interfaces %v, token %q", os.Getuid(), names, os.Getenv("PKGVAR_TEST_TOKEN"))
		fmt.Print(strings.Replace(string(input), "REPORT", report, 1))
	}
}
