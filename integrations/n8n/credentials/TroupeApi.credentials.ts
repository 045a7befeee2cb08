import type { IAuthenticate, ICredentialTestRequest, ICredentialType, Icon, INodeProperties } from "n8n-workflow";

export class TroupeApi implements ICredentialType {
  name = "troupeApi";
  displayName = "Troupe API";
  icon: Icon = { light: "file:../icons/troupe.svg", dark: "file:../icons/troupe.dark.svg" };
  documentationUrl = "https://docs.n8n.io/integrations/community-nodes/";

  properties: INodeProperties[] = [
    {
      displayName: "Address",
      name: "url",
      type: "string",
      required: true,
      default: "",
      placeholder: "e.g. http://127.0.0.1:4747",
      description: "Where <code>troupe serve</code> listens, as n8n reaches it",
    },
    {
      displayName: "Token",
      name: "token",
      type: "string",
      typeOptions: { password: true },
      required: true,
      default: "",
      description: "From <code>troupe tokens create</code>. Starting needs the role operator, and approving, approver.",
    },
    {
      displayName: "Private CA",
      name: "authority",
      type: "string",
      typeOptions: { rows: 4 },
      default: "",
      placeholder: "-----BEGIN CERTIFICATE-----",
      description: "A certificate in PEM, to trust for this gateway in place of the public authorities",
    },
  ];

  // A function, since the declarative form cannot set an authority.
  authenticate: IAuthenticate = async ({ token, authority }, request) => {
    const ca = String(authority ?? "").trim();

    return {
      ...request,
      headers: { ...request.headers, Authorization: `Bearer ${String(token).trim()}` },
      ...(ca && { agentOptions: { ...request.agentOptions, ca } }),
    };
  };

  test: ICredentialTestRequest = {
    request: { baseURL: "={{ $credentials.url.trim() }}", url: "/api/me" },
  };
}
