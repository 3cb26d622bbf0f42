# Labels for every tenant's Namespace. Add to them with another layer, not a copy of this file.
app.kubernetes.io/part-of: tenants
# Selected by the platform's monitoring.
tenants.example.com/monitored: "true"
