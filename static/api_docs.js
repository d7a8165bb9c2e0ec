SwaggerUIBundle({ url: "/api/v1/schema/", dom_id: "#reference", validatorUrl: null });
