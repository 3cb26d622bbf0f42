package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// RenderStatus is the outcome of a render, as Porch reports it.
type RenderStatus struct {
	// Result holds the results of the pipeline's functions.
	Result *ResultList `json:"result,omitempty"`
	// Error is why the render failed, or empty.
	Error string `json:"error"`
}

// ResultList holds the results of a pipeline's functions.
type ResultList struct {
	// APIVersion of the list.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the list.
	Kind string `json:"kind,omitempty"`
	// Metadata of the list.
	Metadata *runtime.RawExtension `json:"metadata,omitempty"`
	// ExitCode of the pipeline.
	ExitCode int64 `json:"exitCode"`
	// Items has an entry for each function.
	Items []FunctionResult `json:"items,omitempty"`
}

// FunctionResult is the result of one function.
type FunctionResult struct {
	// Image of the function.
	Image string `json:"image,omitempty"`
	// Exec is the function's executable.
	Exec string `json:"exec,omitempty"`
	// Stderr is what the function printed.
	Stderr string `json:"stderr,omitempty"`
	// ExitCode of the function.
	ExitCode int64 `json:"exitCode"`
	// Results are the function's findings.
	Results []Finding `json:"results,omitempty"`
}

// Finding is one message of a function.
type Finding struct {
	// Message for people.
	Message string `json:"message,omitempty"`
	// Severity is error, warning or info.
	Severity string `json:"severity,omitempty"`
	// ResourceRef names the resource concerned.
	ResourceRef *ConfigReference `json:"resourceRef,omitempty"`
	// Field is the field concerned.
	Field *FindingField `json:"field,omitempty"`
	// File is the file concerned.
	File *FindingFile `json:"file,omitempty"`
	// Tags are the function's own keys and values.
	Tags map[string]string `json:"tags,omitempty"`
}

// FindingField is the field that a finding is about.
type FindingField struct {
	// Path of the field.
	Path string `json:"path,omitempty"`
	// CurrentValue of the field.
	CurrentValue string `json:"currentValue,omitempty"`
	// ProposedValue of the field.
	ProposedValue string `json:"proposedValue,omitempty"`
}

// FindingFile is the file that a finding is about.
type FindingFile struct {
	// Path of the file in the package.
	Path string `json:"path,omitempty"`
	// Index of the document in the file.
	Index int64 `json:"index,omitempty"`
}
