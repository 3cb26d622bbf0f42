// Package testenv runs a real kube-apiserver on loopback, with Porch behind it and the
// controller beside it. Porch is the double, or the real one when PORCH_BIN and PORCH_CRDS are set.
//
// It applies config/default and runs the controller as that service account, so a missing right fails
// a test. It stands in for the garbage collector and aggregates ClusterRoles. A test waits for a state,
// never for a time:
//
//	s := env.Together(t) // parallel, with the shared controller; env.Alone(t) is for other flags
//	s.Begin(nil)         // the repositories bp and edge, and v1 of bp/app
//	s.CreateVariant("pv", Spec{})
//	s.Ship("pv")  // wait for Ready, then approve
//	s.Still("pv") // further checks write nothing
package testenv
