import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import type { Catalogue, Client } from "../../client/index.ts";
import { useSession } from "./session.ts";

export function useCatalogue(): UseQueryResult<Catalogue> {
  const { client } = useSession();
  return useQuery({ queryKey: ["catalogue"], queryFn: () => client.catalogue() });
}

/** Something that changes what the gateway would answer. It stays pending until the page shows the change. */
export function useAction<Given = void, Result = unknown>(
  act: (client: Client, given: Given) => Promise<Result>,
): UseMutationResult<Result, Error, Given> {
  const { client } = useSession();
  const queries = useQueryClient();

  return useMutation({
    mutationFn: (given: Given) => act(client, given),
    onSuccess: () => queries.invalidateQueries({ predicate: ({ meta }) => !meta?.isCostly }),
  });
}
