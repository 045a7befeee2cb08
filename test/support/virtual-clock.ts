export * from "../../services/testing/virtual-clock.ts";
