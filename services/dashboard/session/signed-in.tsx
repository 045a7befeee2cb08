import { QueryCache, QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { createClient, Problem } from "../../client/index.ts";
import icon from "../icon.svg";
import { Field, Form } from "../parts/forms.tsx";
import { Failure, Loading } from "../parts/notices.tsx";
import { SessionContext, sessionOf } from "./session.ts";
import { keepToken, useToken } from "./token.ts";

/** Some changes, such as the death of a host, have no event. */
const REFRESH_EVERY = 10_000;

export function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const token = useToken();
  const [refused, setRefused] = useState<string>();

  // One token's answers must not be shown to the next.
  const queries = useMemo(() => {
    const onError = (error: Error): void => {
      if (error instanceof Problem && error.code === "unauthorized") setRefused(token ?? undefined);
    };
    const always = { networkMode: "always", retry: false } as const;

    return new QueryClient({
      queryCache: new QueryCache({ onError }),
      defaultOptions: { queries: { ...always, refetchInterval: REFRESH_EVERY }, mutations: always },
    });
  }, [token]);

  if (token === null || token === refused) return <SignIn wasRefused={token !== null} />;

  return (
    <QueryClientProvider client={queries}>
      <WithSession key={token} token={token}>
        {children}
      </WithSession>
    </QueryClientProvider>
  );
}

function WithSession({ token, children }: { token: string; children: ReactNode }): ReactNode {
  const client = useMemo(() => createClient({ url: new URL(".", location.href).href, token }), [token]);
  const { data: me, error } = useQuery({ queryKey: ["me"], queryFn: () => client.me() });
  const session = useMemo(() => me && sessionOf(client, me), [client, me]);

  if (!session) return <main className="gate">{error ? <Failure error={error} /> : <Loading />}</main>;
  return <SessionContext value={session}>{children}</SessionContext>;
}

function SignIn({ wasRefused }: { wasRefused: boolean }): ReactNode {
  return (
    <main className="gate">
      <title>Sign in · Troupe</title>
      <Form className="card stack" onSubmit={({ token = "" }) => keepToken(token.trim())}>
        <h1 className="brand">
          <img src={icon} alt="" /> Troupe
        </h1>
        {wasRefused && (
          <Failure error="That token is not known. It was revoked, or the gateway has restarted with a new one." />
        )}

        <Field
          label="Token"
          hint={
            <>
              Open the link that <code>troupe serve</code> printed, or ask its admin for a token.
            </>
          }
        >
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="off" />
        </Field>
        <button type="submit" className="primary">
          Sign in
        </button>
      </Form>
    </main>
  );
}
